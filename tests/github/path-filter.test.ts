import { expect, test } from 'vitest';
import { matchesPathFilter } from '../../harness/github/path-filter.ts';

test.for([
  [['Dockerfile*'], ['Dockerfile', 'Dockerfile.pi'], ['openshell/Dockerfile', 'Dockerfiles/a', 'dockerfile']],
  [['Cargo.*'], ['Cargo.lock'], ['Cargo-lock', 'agy-acp/Cargo.toml']],
  [['src/**'], ['src/a', 'src/.b/c'], ['src', 'a/src/b']],
  [['**.js'], ['a.js', 'a/b/c.js'], ['a.json']],
  [['**/README.md'], ['README.md', 'a/b/README.md'], ['NOT-README.md']],
  [['*.jsx?'], ['a.js', 'a.jsx'], ['a.jsxx', 'a.jsxy']],
  [['v[0-9]+.txt'], ['v1.txt', 'v12.txt'], ['v.txt', 'va.txt']],
  [['\\[a\\] (b){c}.txt', '?'], ['[a] (b){c}.txt', '?'], ['a bc.txt']],
  [['*.md', '!README.md'], ['a.md'], ['README.md']],
  [['*.md', '!README.md', 'README*'], ['README.md'], ['a.txt']],
])('%j', ([patterns, starting, others]) => {
  expect([...starting, ...others].filter((path) => matchesPathFilter(patterns, path))).toEqual(starting);
});
