// Typed arrays, Buffers, DataViews and ArrayBuffers. A copy of one holds only the bytes that it shows, unless another
// in the same record shows some of them too.

import { bytesOf } from "./value-bytes.js";
import type { BINARY_TYPES } from "./value-tags.js";

export type Binary = ArrayBuffer | ArrayBufferView;
export type ViewType = Exclude<(typeof BINARY_TYPES)[number], "ArrayBuffer">;

export const isBinary = (value: unknown): value is Binary => ArrayBuffer.isView(value) || value instanceof ArrayBuffer;

/** Where a view's bytes are. */
export interface Place {
  readonly buffer: ArrayBuffer;
  readonly offset: number;
}

/** No element is wider, so a view that moves by a multiple of this stays aligned. */
const ALIGNMENT = 8;

export function viewOf(type: ViewType, { buffer, offset }: Place, byteLength: number): ArrayBufferView {
  if (type === "Buffer") return Buffer.from(buffer, offset, byteLength);
  if (type === "DataView") return new DataView(buffer, offset, byteLength);
  const { BYTES_PER_ELEMENT } = globalThis[type];
  if (byteLength % BYTES_PER_ELEMENT !== 0) throw new RangeError(`a ${type} is cut short`);
  return Reflect.construct(globalThis[type], [buffer, offset, byteLength / BYTES_PER_ELEMENT]);
}

/** A copy of the bytes that `binary` shows. */
export const placeApart = (binary: Binary): Place => ({ buffer: bytesOf(binary).slice().buffer, offset: 0 });

/**
 * Places the views among `objects` that share bytes, so that their copies can too. The buffer of such a place is the
 * views' own if that is among the objects, and otherwise a new one with nothing else in it.
 */
export function placeOverlapping(objects: Iterable<object>): Map<object, Place> {
  const places = new Map<object, Place>();
  const binaries = [...objects].filter(isBinary);
  if (binaries.length < 2) return places;
  const buffers = new Set<unknown>(binaries);
  for (const [buffer, views] of viewsByBuffer(binaries)) {
    if (buffers.has(buffer)) for (const view of views) places.set(view, { buffer, offset: view.byteOffset });
    else for (const group of overlappingGroups(views)) placeTogether(group, places);
  }
  return places;
}

function viewsByBuffer(binaries: readonly Binary[]): Map<ArrayBuffer, ArrayBufferView[]> {
  const byBuffer = new Map<ArrayBuffer, ArrayBufferView[]>();
  for (const view of binaries.filter(ArrayBuffer.isView)) {
    const buffer = view.buffer as ArrayBuffer;
    const views = byBuffer.get(buffer) ?? [];
    views.push(view);
    byBuffer.set(buffer, views);
  }
  return byBuffer;
}

/** Each group is in the order of its offsets. */
function overlappingGroups(views: readonly ArrayBufferView[]): ArrayBufferView[][] {
  const groups: ArrayBufferView[][] = [];
  let end = 0;
  for (const view of views.toSorted((a, b) => a.byteOffset - b.byteOffset)) {
    if (view.byteOffset >= end) groups.push([]);
    groups[groups.length - 1].push(view);
    end = Math.max(end, view.byteOffset + view.byteLength);
  }
  return groups.filter((group) => group.length > 1);
}

function placeTogether(group: readonly ArrayBufferView[], places: Map<object, Place>): void {
  const first = group[0].byteOffset;
  const end = group.reduce((last, view) => Math.max(last, view.byteOffset + view.byteLength), 0);
  const padding = first % ALIGNMENT;
  const bytes = new Uint8Array(padding + end - first);
  bytes.set(new Uint8Array(group[0].buffer, first, end - first), padding);
  for (const view of group) places.set(view, { buffer: bytes.buffer, offset: padding + view.byteOffset - first });
}
