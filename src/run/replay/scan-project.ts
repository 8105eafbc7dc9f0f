import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT_MARKS } from '../../project/root.js';
import { WORKFLOW_FILE_NAMES } from '../../workflow/load-workflow.js';

export interface ProjectContents {
  workflows: string[];
  /** Every folder named `fixtures`. */
  fixtureFolders: string[];
  /** Every folder that belongs to the project and can be read. */
  folders: string[];
}

/** Walks a project, leaving out `node_modules`, dot folders and the projects nested in it. */
export function scanProject(root: string): ProjectContents {
  const contents: ProjectContents = { workflows: [], fixtureFolders: [], folders: [] };
  const visit = (folder: string): void => {
    const entries = entriesIn(folder);
    if (!entries || (folder !== root && entries.some(({ name }) => ROOT_MARKS.includes(name)))) return;
    contents.folders.push(folder);
    for (const entry of entries) {
      if (!entry.isDirectory()) {
        if (WORKFLOW_FILE_NAMES.includes(entry.name)) contents.workflows.push(join(folder, entry.name));
      } else if (entry.name !== 'node_modules' && !entry.name.startsWith('.')) {
        const path = join(folder, entry.name);
        if (entry.name === 'fixtures') contents.fixtureFolders.push(path);
        visit(path);
      }
    }
  };
  visit(root);
  return contents;
}

function entriesIn(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    // A container's data volume is often unreadable, and is no reason to stop.
    if ((error as NodeJS.ErrnoException).code === 'EACCES') return undefined;
    throw error;
  }
}
