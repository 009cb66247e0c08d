import { serve } from './mcp/server';

void serve();
