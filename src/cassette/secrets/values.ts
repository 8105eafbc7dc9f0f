import { hasStandIn } from './stand-ins.js';
import { WINDOW } from './text-index.js';

/** How far a secret is looked for outside credential positions. */
export type Reach = 'anywhere' | 'whole-word' | 'nowhere';

const EVERYDAY_WORD =
  /^(?:password|postgres|postgresql|changeme|localhost|anonymous|username|production|development|database|administrator|placeholder|disabled|required|optional|x-access-token|x-oauth-basic)$/i;
const PLACEHOLDER =
  /^(?:|undefined|null|none|true|false|\*+|[<[]?(?:redacted|filtered)[>\]]?|<[\w :-]+>|\$\{[\w:.]+\}|\{\{[\w. ]+\}\})$/i;
const FLAG_OR_LABEL = /^(?:true|false|yes|no|on|off|0|1|Password|string|required|optional|enabled|disabled)$/;
/** What source code has in a value's place: the end of a quotation, the start of an object, or a template's hole. */
const CODE = /^(?:['`{][^a-z\d]*$|\$?\{[\w.]+\})/i;
const MESSAGE =
  /(?:^| )(?:is|are|not|must|required|invalid|missing|incorrect|enter|your|too) | (?:required|blank)\.?$/i;
/** How AWS and Google name a secret that they keep. */
const RESOURCE_NAME = /^(?:arn:aws|projects\/[\w-]+\/)/;
const DUMMY_WORD =
  /^(?:sk|my|your|api|key|apikey|token|test|testing|dummy|fake|mock|example|local|dev|empty|unused|anything|whatever|ollama|lm|studio|no|not|needed|required|abc|x+|1234?5?6?)$/i;
const CREDENTIAL_WORD =
  /^(?:secret|token|tok|key|apikey|pass|password|sig|signature|sess|session|auth|code|sk|private)$/i;
const WORD = /^(?:(?=.*[aeiouy])[a-z]{2,12}|\d{1,4})$/i;
const SHORTEST_MIXED = 6;

export function reachOf(value: string): Reach {
  if (EVERYDAY_WORD.test(value) || isDummy(value)) return 'nowhere';
  if (value.length < WINDOW) return value.length >= SHORTEST_MIXED && isMixed(value) ? 'whole-word' : 'nowhere';
  if (/^\d+$/.test(value)) return 'whole-word';
  return value.length >= 16 || !/^[a-z]+$/i.test(value) ? 'anywhere' : 'whole-word';
}

/** What people give to a client that insists on a key when its server wants none, such as `ollama` or `not-needed`. */
export function isDummy(value: string): boolean {
  if (value.length >= 16) return value === 'sk-no-key-required';
  return /^[a-z]/i.test(value) && value.split(/[_-]|(?<=[a-z])(?=\d)/i).every((word) => DUMMY_WORD.test(word));
}

/** Letters and digits together, which no word is. */
export function isMixed(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value);
}

/** What stands in a credential's place without being one: nothing, a blanked value or a stand-in. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || hasStandIn(value);
}

/** A flag, a type's name, a piece of code or a form's complaint, as in `"password": "is too short"`. */
export function isAboutACredential(value: string): boolean {
  return FLAG_OR_LABEL.test(value) || CODE.test(value) || MESSAGE.test(value) || RESOURCE_NAME.test(value);
}

/** Such as `eu`, `us-east-1`, `1h` or `8080`. */
export function looksLikeSetting(value: string): boolean {
  return value.length < WINDOW || (value.length < 16 && /^[a-z]+(?:[_:-][a-z]+)*(?:-?\d)?$/i.test(value));
}

/** Whether a value could be an issued token, rather than a word, an issue key or a file's name. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || /[\s(),<>]|:\/\/|\.[a-z]{2,4}$/.test(value) || /^[A-Z]+-\d+$/.test(value)) return false;
  return value.length >= 16 || isMixed(value);
}

/** Such as `reports/2027/january` or `SUMMER-SALE-2027`, and not `my-secret-value`. */
export function readsAsWords(value: string): boolean {
  const words = value.split(/[_./:-]/);
  const isWord = (word: string): boolean =>
    WORD.test(word) && !/[a-z][A-Z]|[A-Z]{2}[a-z]/.test(word) && !CREDENTIAL_WORD.test(word);
  return words.length > 1 && words.every(isWord) && /[g-z]/i.test(value);
}

export function isFilePath(value: string): boolean {
  // A base64 key may begin with a slash too, but it has no folder named in small letters.
  return /^(?:~\/|\.\.?\/|[A-Z]:\\|\/(?:[a-z]{2,12}|Users|Volumes)(?:\/|$))/.test(value);
}
