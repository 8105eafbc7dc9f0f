import type { OutputOf, Schema } from '../schema.js';
import { demand, demandDescriptor, demandFunction, demandId, demandSchema } from './checks.js';

export interface EventDefinition<Id extends string = string, Payload extends Schema = Schema> {
  readonly descriptorType: 'event';
  readonly id: Id;
  readonly version: number;
  readonly payload: Payload;
}

export interface Subscription<Event extends EventDefinition = EventDefinition> {
  readonly descriptorType: 'subscription';
  readonly event: Event;
  handler(payload: OutputOf<Event['payload']>, context: { readonly operationId: string }): unknown;
}

/** Declares something that a command may announce. */
export function event<const Id extends string, Payload extends Schema>(
  id: Id,
  version: number,
  payload: Payload,
): EventDefinition<Id, Payload> {
  demandId(id, 'The id of an event');
  demand(Number.isInteger(version) && version >= 1, `The version of event '${id}'`, 'an integer from 1', version);
  demandSchema(payload, `The payload of event '${id}'`);
  return { descriptorType: 'event', id, version, payload };
}

/** Has `handler` called after each completed dispatch that emitted the event. */
export function subscription<Event extends EventDefinition>(
  event: Event,
  handler: Subscription<Event>['handler'],
): Subscription<Event> {
  demandDescriptor(event, 'event', 'The event of a subscription', 'made by event()');
  demandFunction(handler, `The subscriber to '${event.id}'`);
  return { descriptorType: 'subscription', event, handler };
}
