// Pictures that can be told apart by their shape, which survives scaling and a change of format.
import { crc32, deflateSync } from 'node:zlib';

export interface Picture {
  type: string;
  width: number;
  height: number;
}

const PNG_SIGNATURE = Buffer.from('89504e470d0a1a0a', 'hex');

/** One pixel. */
export const GIF: Buffer = Buffer.from('47494638396101000100800000808080ffffff2c00000000010001000002024401003b', 'hex');

/** All grey. */
export function png(width: number, height: number): Buffer {
  const chunk = (name: string, data: Buffer): Buffer => {
    const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(name), data, Buffer.alloc(4)]);
    whole.writeUInt32BE(data.length);
    whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
    return whole;
  };
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const row = Buffer.concat([Buffer.alloc(1), Buffer.alloc(width * 3, 0x80)]);
  const pixels = deflateSync(Buffer.concat(Array(height).fill(row)));
  return Buffer.concat([PNG_SIGNATURE, chunk('IHDR', header), chunk('IDAT', pixels), chunk('IEND', Buffer.alloc(0))]);
}

/** Reads the formats that models accept. Undefined for anything else, and for a file that is cut short. */
export function measure(bytes: Buffer): Picture | undefined {
  if (bytes.length < 30) return undefined;
  const text = (start: number, end?: number): string => bytes.subarray(start, end).toString('latin1');
  if (bytes.subarray(0, 8).equals(PNG_SIGNATURE) && text(-8, -4) === 'IEND') {
    return { type: 'image/png', width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  }
  if (text(0, 4) === 'GIF8' && text(-1) === ';') {
    return { type: 'image/gif', width: bytes.readUInt16LE(6), height: bytes.readUInt16LE(8) };
  }
  if (text(0, 2) === '\xff\xd8' && text(-2) === '\xff\xd9') return measureJpeg(bytes);
  const isWebp = text(0, 4) === 'RIFF' && text(8, 12) === 'WEBP' && bytes.readUInt32LE(4) + 8 === bytes.length;
  return isWebp ? measureWebp(text(12, 16), bytes) : undefined;
}

function measureJpeg(bytes: Buffer): Picture | undefined {
  for (let at = 2; at + 9 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    // The frame header of a baseline, an extended or a progressive picture.
    if ([0xc0, 0xc1, 0xc2].includes(bytes.readUInt8(at + 1))) {
      return { type: 'image/jpeg', width: bytes.readUInt16BE(at + 7), height: bytes.readUInt16BE(at + 5) };
    }
  }
  return undefined;
}

function measureWebp(kind: string, bytes: Buffer): Picture {
  const type = 'image/webp';
  if (kind === 'VP8X') return { type, width: bytes.readUIntLE(24, 3) + 1, height: bytes.readUIntLE(27, 3) + 1 };
  if (kind !== 'VP8L') return { type, width: bytes.readUInt16LE(26) & 0x3fff, height: bytes.readUInt16LE(28) & 0x3fff };
  const bits = bytes.readUInt32LE(21);
  return { type, width: (bits & 0x3fff) + 1, height: ((bits >>> 14) & 0x3fff) + 1 };
}
