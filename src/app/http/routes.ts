import type { HttpRoute, Operation } from '../define/operation-types.js';

export interface Route extends HttpRoute {
  readonly operation: Operation;
  readonly segments: readonly string[];
}

export interface RouteMatch {
  readonly route: Route;
  readonly params: Record<string, string>;
}

/** The same for two paths that match the same requests. */
export function routeShape(path: string): string {
  return segmentsOf(path)
    .map((segment) => (isParam(segment) ? ':' : segment))
    .join('/');
}

/** Gives a function that lists the routes for a path, whatever their method, with literal segments before params. */
export function createRouter(operations: readonly Operation[]): (pathname: string) => RouteMatch[] {
  const routes = operations
    .flatMap((operation) =>
      operation.http ? [{ ...operation.http, operation, segments: segmentsOf(operation.http.path) }] : [],
    )
    .sort((a, b) => paramPlaces(a).localeCompare(paramPlaces(b)));
  return (pathname) => {
    const segments = decodeSegments(pathname);
    if (!segments) return [];
    return routes
      .filter((route) => fits(route, segments))
      .map((route) => ({ route, params: paramsOf(route, segments) }));
  };
}

function segmentsOf(path: string): string[] {
  return (path.endsWith('/') ? path.slice(0, -1) : path).split('/').slice(1);
}

/** A path with a broken percent escape names nothing. */
function decodeSegments(pathname: string): string[] | undefined {
  try {
    return segmentsOf(pathname).map(decodeURIComponent);
  } catch {
    return undefined;
  }
}

function isParam(segment: string): boolean {
  return segment.startsWith(':');
}

/** Such as `010` for `/notes/:id/tags`, which sorts after `/notes/latest/tags`. */
function paramPlaces(route: Route): string {
  return route.segments.map((segment) => Number(isParam(segment))).join('');
}

function fits(route: Route, segments: readonly string[]): boolean {
  return (
    route.segments.length === segments.length &&
    route.segments.every((wanted, index) => (isParam(wanted) ? segments[index] !== '' : segments[index] === wanted))
  );
}

function paramsOf(route: Route, segments: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    route.segments.flatMap((wanted, index) => (isParam(wanted) ? [[wanted.slice(1), segments[index] as string]] : [])),
  );
}
