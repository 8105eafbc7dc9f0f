import { UserError } from '../../support/user-error.js';
import { addressOf, isLoopback, listsUrl } from '../matching/hosts.js';
import type { CassetteSettings } from '../rules.js';
import { currentSession, EMPTY_REPLY, isStray, type Session, sharedByCopies } from '../session.js';

/*
 * A queue that was started before a cassette does its jobs outside it, where nothing tells whose they are. They cannot
 * be answered, but they must not reach a real service either. Local servers stay open, for other tests.
 */

const openReplays = sharedByCopies('open-replays', () => new Set<CassetteSettings>());

const STRAY_SESSION: Session = {
  ambient: () => undefined,
  environment: { read: (_name, real) => real, list: () => [], noteChange() {} },
  passesThrough: (url) =>
    openReplays.size === 0 ||
    isLoopback(addressOf(url).host) ||
    [...openReplays].some(({ allowHosts }) => listsUrl(allowHosts, url)),
  async answer({ request }) {
    if ([...openReplays].some(({ ignore }) => listsUrl(ignore, request.url))) return EMPTY_REPLY;
    const { host } = addressOf(request.url);
    throw new UserError(`Refused a request to ${host} from code outside any cassette, while one is being replayed.`, {
      fix: `If a queue or timer makes it for the test, start that inside the cassette and record again. To let it through, live, list '${host}' under allowHosts (allow_hosts in realm-replay.yaml).`,
    });
  },
  refuse: () => undefined,
  fail: (message) => new UserError(message),
};

/** Keeps stray requests from leaving the machine until the function that it returns is called. */
export function refuseStrays({ allowHosts, ignore }: CassetteSettings): () => void {
  const replay = { allowHosts, ignore };
  openReplays.add(replay);
  return () => openReplays.delete(replay);
}

/** The session that decides on an HTTP request which is made now. */
export function sessionOfRequest(): Session | undefined {
  return openReplays.size > 0 && isStray() ? STRAY_SESSION : currentSession();
}
