export const openStatus = (): string => 'running';
