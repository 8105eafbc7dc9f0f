import { definePort, portOperationOfKind } from './port.js';
import { defineStore } from './store.js';

/** Declares what an application needs from the outside world. An adapter supplies it. */
export const port = Object.assign(definePort, {
  read: portOperationOfKind('read'),
  write: portOperationOfKind('write'),
  time: portOperationOfKind('time'),
  random: portOperationOfKind('random'),
  external: portOperationOfKind('external'),
  store: defineStore,
});
