// Draws an emulator's screen on a real one. Only text, colours and the cursor get through.
import type { Terminal as Emulator, IBufferCell } from '@xterm/headless';

const RESET = '\x1b[0m';

export function moveTo(row: number, column = 0): string {
  return `\x1b[${row + 1};${column + 1}H`;
}

/** Each visible row, with the codes for its colours. */
export function paintRows(emulator: Emulator): string[] {
  const buffer = emulator.buffer.active;
  const cell = buffer.getNullCell();
  return Array.from({ length: emulator.rows }, (_, row) => {
    const line = buffer.getLine(buffer.baseY + row);
    let [text, style] = ['', RESET];
    for (let column = 0; column < emulator.cols; column++) {
      // A wide character's second cell has no width.
      if (!line?.getCell(column, cell) || cell.getWidth() === 0) continue;
      const next = styleOf(cell);
      text += (next === style ? '' : next) + (cell.getChars().replace(/[\p{Cc}\p{Bidi_Control}]/gu, '') || ' ');
      style = next;
    }
    return text + RESET;
  });
}

function styleOf(cell: IBufferCell): string {
  const flags = [
    cell.isBold() && 1,
    cell.isDim() && 2,
    cell.isItalic() && 3,
    cell.isUnderline() && 4,
    cell.isInverse() && 7,
  ];
  const codes = [
    ...flags,
    colour(38, cell.isFgRGB(), cell.isFgPalette(), cell.getFgColor()),
    colour(48, cell.isBgRGB(), cell.isBgPalette(), cell.getBgColor()),
  ];
  return `\x1b[${[0, ...codes.filter(Boolean)].join(';')}m`;
}

function colour(layer: number, rgb: boolean, palette: boolean, value: number): string {
  if (rgb) return `${layer};2;${value >> 16};${(value >> 8) & 255};${value & 255}`;
  return palette ? `${layer};5;${value}` : '';
}
