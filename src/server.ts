import './base/zod';
import { serve } from './mcp/server';

void serve();
