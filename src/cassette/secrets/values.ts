import { hasStandIn } from './stand-ins.js';
import { WINDOW } from './text-index.js';

/** How far a secret is looked for outside credential positions. */
export type Reach = 'anywhere' | 'whole-word' | 'nowhere';

const EVERYDAY_WORD =
  /^(?:password|postgres|postgresql|changeme|localhost|anonymous|username|production|development|database|administrator|placeholder|disabled|required|optional|x-access-token|x-oauth-basic)$/i;
const PLACEHOLDER =
  /^(?:|undefined|null|none|true|false|\*+|[<[]?(?:redacted|filtered)[>\]]?|<[\w :-]+>|\$\{[\w:.]+\}|\{\{[\w. ]+\}\})$/i;
const FLAG_OR_LABEL = /^(?:true|false|yes|no|on|off|0|1|Password|string|required|optional|enabled|disabled)$/;
/** What source code has in a value's place: the end of a quotation, or a template's hole. */
const CODE = /^(?:['`][^a-z\d]*$|\$?\{[\w.]+\})/i;
const MESSAGE =
  /(?:^| )(?:is|are|not|must|required|invalid|missing|incorrect|enter|your|too) | (?:required|blank)\.?$/i;

export function reachOf(value: string): Reach {
  if (value.length < WINDOW || EVERYDAY_WORD.test(value)) return 'nowhere';
  if (/^\d+$/.test(value)) return 'whole-word';
  return value.length >= 16 || !/^[a-z]+$/i.test(value) ? 'anywhere' : 'whole-word';
}

/** What stands in a credential's place without being one: nothing, a blanked value or a stand-in. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || hasStandIn(value);
}

/** A flag, a type's name, a piece of code or a form's complaint, as in `"password": "is too short"`. */
export function isAboutACredential(value: string): boolean {
  return FLAG_OR_LABEL.test(value) || CODE.test(value) || MESSAGE.test(value);
}

/** Such as `eu`, `us-east-1`, `1h` or `8080`. */
export function looksLikeSetting(value: string): boolean {
  return value.length < WINDOW || (value.length < 16 && /^[a-z]+(?:[_:-][a-z]+)*(?:-?\d)?$/i.test(value));
}

/** Whether a value could be an issued token, rather than a word, an issue key or a file's name. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || /[\s(),<>]|:\/\/|\.[a-z]{2,4}$/.test(value) || /^[A-Z]+-\d+$/.test(value)) return false;
  return value.length >= 16 || (/\d/.test(value) && /[a-z]/i.test(value));
}

export function isFilePath(value: string): boolean {
  // A base64 key may begin with a slash too, but it has no folder named in small letters.
  return /^(?:~\/|\.\.?\/|[A-Z]:\\|\/(?:[a-z]{2,12}|Users|Volumes)(?:\/|$))/.test(value);
}
