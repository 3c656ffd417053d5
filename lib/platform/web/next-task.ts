import { scope } from './globals';

const callbacks: (() => void)[] = [];
let channel: InstanceType<typeof scope.MessageChannel> | undefined;

/** Calls back in a task of its own. A message is neither delayed nor throttled, as a timer is. */
export function nextTask(callback: () => void): void {
  if (!channel) {
    channel = new scope.MessageChannel();
    channel.port1.onmessage = () => callbacks.shift()?.();
  }
  callbacks.push(callback);
  channel.port2.postMessage(null);
}
