import { interceptChance } from '../ambient/intercept-chance.js';
import { interceptEnvironment } from '../ambient/intercept-environment.js';
import { interceptTime } from '../ambient/intercept-time.js';
import { inSession, outsideSession, type Session, sharedByCopies } from '../session.js';
import { guardConnections, guardOpenHttp2Sessions } from './connections.js';
import { interceptFetch } from './fetch.js';
import { interceptNodeHttp } from './node-http.js';
import { followIntoOwnServers } from './own-servers.js';
import { guardPrograms } from './programs.js';
import { interceptGlobalDispatcher, interceptUndici } from './undici.js';

/** Runs `fn` as code under test, with every way out of the process watched. */
export function runIntercepted<T>(session: Session, fn: () => T): T {
  outsideSession(() => sharedByCopies('interception', install)());
  return inSession(session, fn);
}

/** Returns the part to repeat before each run, for what may have been loaded, faked or restored since the last. */
function install(): () => void {
  interceptNodeHttp();
  interceptUndici();
  followIntoOwnServers();
  guardConnections();
  guardPrograms();
  const repeated = [interceptTime(), interceptChance(), interceptEnvironment()];
  repeated.push(interceptFetch, interceptGlobalDispatcher, guardOpenHttp2Sessions);
  const refresh = (): void => {
    for (const step of repeated) step();
  };
  refresh();
  // Without this, `import { spawnSync } from 'node:child_process'` keeps the function from before the patch.
  process.getBuiltinModule('node:module').syncBuiltinESMExports();
  return refresh;
}
