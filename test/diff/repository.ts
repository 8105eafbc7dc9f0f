import { execFileSync } from 'node:child_process';
import { createProject } from '../helpers/project.js';

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];

/** A scratch project that is a git repository, with `files` committed on `main`. */
export function createRepository(files = {}) {
  const project = createProject(files);
  const git = (...args) =>
    execFileSync('git', [...IDENTITY, ...args], { cwd: project.root, encoding: 'utf8', stdio: 'pipe' }).trim();
  const commit = (message = 'Change') => {
    git('add', '--all');
    git('commit', '--allow-empty', '--message', message);
  };
  git('init', '--initial-branch', 'main');
  commit('Start');
  return { ...project, git, commit };
}
