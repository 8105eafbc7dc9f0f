import { mapValues } from '../../support/values.js';
import { demandDescriptor, demandId, demandKey, demandObject, demandOptions } from './checks.js';
import type { Operation, OperationDefinition } from './operation-types.js';

type Definitions = Readonly<Record<string, OperationDefinition>>;

export interface Feature<Id extends string = string, Operations = Readonly<Record<string, Operation>>> {
  readonly descriptorType: 'feature';
  readonly id: Id;
  readonly operations: Operations;
}

export type FeatureOperations<Id extends string, Of extends Definitions> = {
  readonly [Key in keyof Of & string]: Operation<`${Id}.${Key}`, Of[Key]>;
};

/** Every operation of these features, as a union. */
export type OperationOf<Features extends Feature> = Features extends Feature
  ? Features['operations'][keyof Features['operations']]
  : never;

/** Groups operations, and gives each the id `<feature id>.<key>`. */
export function feature<const Id extends string, Operations extends Definitions>(
  id: Id,
  options: { readonly operations: Operations },
): Feature<Id, FeatureOperations<Id, Operations>> {
  demandId(id, 'The id of a feature');
  demandOptions(options, ['operations'], `Feature '${id}'`);
  demandObject(options.operations, `The operations of feature '${id}'`);
  const operations = mapValues(options.operations, (definition, key) => {
    demandKey(key, `A key of feature '${id}'`);
    demandDescriptor(definition, 'operation', `${id}.${key}`, 'made by command() or query()');
    return { ...definition, id: `${id}.${key}` };
  });
  return { descriptorType: 'feature', id, operations: operations as FeatureOperations<Id, Operations> };
}

export function operationsOf(features: readonly Feature[]): Operation[] {
  if (!Array.isArray(features)) throw new TypeError("'features' must be a list of features, such as [notes].");
  return features.flatMap((each: Feature, index) => {
    demandDescriptor(each, 'feature', `features[${index}]`, 'made by feature()');
    return Object.values(each.operations);
  });
}
