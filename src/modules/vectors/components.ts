export type ComponentType = 'FLOAT32' | 'FLOAT64' | 'FLOAT16' | 'BFLOAT16' | 'INT8' | 'UINT8';

/** One number of a vector, as it lies in a little-endian blob. */
export interface Component {
  readonly bytes: number;
  read(view: DataView, at: number): number;
  write(view: DataView, at: number, value: number): void;
}

const SIGN_BIT = 0x8000;

/** A float of 16 bits, of which `fractionBits` follow the point. As in the kernels, no exponent means infinity. */
function shortFloat(fractionBits: number): Component {
  const one = 1 << fractionBits;
  const bias = (1 << (14 - fractionBits)) - 1;
  const infinity = SIGN_BIT - one;
  /** What the last bit is worth. */
  const unitAt = (exponent: number): number => 2 ** (exponent - bias - fractionBits);
  return {
    bytes: 2,
    read(view, at) {
      const bits = view.getUint16(at, true);
      const exponent = Math.max(1, (bits & ~SIGN_BIT) >> fractionBits);
      const size = ((bits & ~SIGN_BIT) - (exponent - 1) * one) * unitAt(exponent);
      return bits & SIGN_BIT ? -size : size;
    },
    write(view, at, value) {
      const size = Math.abs(value);
      const exponent = Math.max(1, Math.floor(Math.log2(size)) + bias);
      const bits = (exponent - 1) * one + roundToEven(size / unitAt(exponent));
      view.setUint16(
        at,
        (value < 0 ? SIGN_BIT : 0) | (Number.isFinite(size) ? Math.min(bits, infinity) : infinity),
        true,
      );
    },
  };
}

function roundToEven(value: number): number {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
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
  FLOAT16: shortFloat(10),
  BFLOAT16: shortFloat(7),
  INT8: { bytes: 1, read: (view, at) => view.getInt8(at), write: (view, at, value) => view.setInt8(at, value) },
  UINT8: { bytes: 1, read: (view, at) => view.getUint8(at), write: (view, at, value) => view.setUint8(at, value) },
};
