import { BFLOAT16, FLOAT16, type ShortFloat } from '../../protocol/short-float.ts';

export type ComponentType = 'FLOAT32' | 'FLOAT64' | 'FLOAT16' | 'BFLOAT16' | 'INT8' | 'UINT8';

/** One number of a vector, as it lies in a little-endian blob. */
export interface Component {
  readonly bytes: number;
  read(view: DataView, at: number): number;
  write(view: DataView, at: number, value: number): void;
}

function shortFloat(format: ShortFloat): Component {
  return {
    bytes: 2,
    read: (view, at) => format.fromBits(view.getUint16(at, true)),
    write: (view, at, value) => view.setUint16(at, format.toBits(value), true),
  };
}

export const COMPONENTS: Readonly<Record<ComponentType, Component>> = {
  FLOAT32: {
    bytes: 4,
    read: (view, at) => view.getFloat32(at, true),
    write: (view, at, value) => view.setFloat32(at, value, true),
  },
  FLOAT64: {
    bytes: 8,
    read: (view, at) => view.getFloat64(at, true),
    write: (view, at, value) => view.setFloat64(at, value, true),
  },
  FLOAT16: shortFloat(FLOAT16),
  BFLOAT16: shortFloat(BFLOAT16),
  INT8: { bytes: 1, read: (view, at) => view.getInt8(at), write: (view, at, value) => view.setInt8(at, value) },
  UINT8: { bytes: 1, read: (view, at) => view.getUint8(at), write: (view, at, value) => view.setUint8(at, value) },
};
