import './config/zod';
import { serve } from './mcp/server';

void serve();
