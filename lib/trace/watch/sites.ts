// Finds the program's own function in each stack of a profile.

import type { Profiler } from 'node:inspector';
import { findSourceMap, type SourceMapping } from 'node:module';
import { fileURLToPath } from 'node:url';
import { GARBAGE } from '../evidence';
import type { Site } from '../types';

type CallFrame = Profiler.ProfileNode['callFrame'];

/** Samples merge only if they share a `Site` object. `eval` can make any number, hence a limit. */
const MOST_KNOWN_SITES = 10_000;
const known = new Map<string, Site>();

/** Whether a file is frame-pacer's own, installed or in a checkout. */
function isOurs(file: string): boolean {
  const ownFolder = __dirname.replace(/[\\/]trace[\\/]watch$/, '');
  // In a bundle nothing was replaced above, and the folder has the program's code in it too.
  if (ownFolder !== __dirname && file.startsWith(ownFolder)) return true;
  return /node_modules[\\/]frame-pacer[\\/]/.test(file);
}

function pathOf(url: string): string {
  try {
    return fileURLToPath(url);
  } catch {
    return url;
  }
}

/** Follows a source map, if Node has been told to keep them. */
function siteOf({ functionName, url, lineNumber, columnNumber }: CallFrame): Site {
  const key = `${url}:${lineNumber}:${columnNumber}:${functionName}`;
  let site = known.get(key);
  if (site) return site;
  const map = findSourceMap(url);
  const origin: Partial<SourceMapping> | undefined = map?.findEntry(lineNumber, columnNumber);
  site = {
    function: functionName || '(anonymous)',
    file: pathOf(origin?.originalSource ?? url),
    line: Math.max(0, origin?.originalLine ?? lineNumber) + 1,
  };
  if (known.size >= MOST_KNOWN_SITES) known.clear();
  known.set(key, site);
  return site;
}

/** 2 for the program's own code, 1 for a package, and 0 for Node, V8 and this package. */
function rankOf({ url }: CallFrame): number {
  if (url === '' || url.startsWith('node:')) return 0;
  const file = pathOf(url);
  if (isOurs(file)) return 0;
  return /[\\/]node_modules[\\/]/.test(file) ? 1 : 2;
}

/** Gives, for a sample's node, the innermost function of the program, or else of a package. */
export function siteFinder(nodes: Profiler.ProfileNode[]): (id: number) => Site | undefined {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const callers = new Map<number, Profiler.ProfileNode>();
  for (const node of nodes) for (const child of node.children ?? []) callers.set(child, node);
  const found = new Map<number, Site | undefined>();

  function find(id: number): Site | undefined {
    let inPackage: CallFrame | undefined;
    for (let node = byId.get(id); node; node = callers.get(node.id)) {
      if (node.callFrame.functionName === GARBAGE.function) return GARBAGE;
      const rank = rankOf(node.callFrame);
      if (rank === 2) return siteOf(node.callFrame);
      if (rank === 1) inPackage ??= node.callFrame;
    }
    return inPackage && siteOf(inPackage);
  }

  return (id) => {
    if (!found.has(id)) found.set(id, find(id));
    return found.get(id);
  };
}
