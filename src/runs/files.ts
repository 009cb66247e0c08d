// For what does not fit in a reply.
export { saveRunFile } from '../store/run-files';
