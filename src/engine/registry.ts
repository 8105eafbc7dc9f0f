import type { Processor, ServiceAdapter, StepHandler } from './extensions.js';

interface Extensions {
  adapter: ServiceAdapter;
  handler: StepHandler;
  processor: Processor;
}

export type ExtensionKind = keyof Extensions;

/** The adapters, handlers and processors that a workflow refers to by name. */
export class ExtensionRegistry {
  #byKind: { [Kind in ExtensionKind]: Map<string, Extensions[Kind]> } = {
    adapter: new Map(),
    handler: new Map(),
    processor: new Map(),
  };

  register<Kind extends ExtensionKind>(kind: Kind, name: string, instance: Extensions[Kind]): void {
    this.#byKind[kind].set(name, instance);
  }

  getAdapter(name: string): ServiceAdapter | undefined {
    return this.#byKind.adapter.get(name);
  }

  getHandler(name: string): StepHandler | undefined {
    return this.#byKind.handler.get(name);
  }

  getProcessor(name: string): Processor | undefined {
    return this.#byKind.processor.get(name);
  }

  has(kind: ExtensionKind, name: string): boolean {
    return this.#byKind[kind].has(name);
  }

  names(kind: ExtensionKind): string[] {
    return [...this.#byKind[kind].keys()];
  }

  clone(): ExtensionRegistry {
    const { adapter, handler, processor } = this.#byKind;
    const copy = new ExtensionRegistry();
    copy.#byKind = { adapter: new Map(adapter), handler: new Map(handler), processor: new Map(processor) };
    return copy;
  }
}
