import { readFileSync } from 'node:fs';

// Sizes and offsets in bytes, from Apple's mach-o/loader.h, for 64-bit files.
const HEADER = { size: 32, commandCount: 16 };
const COMMAND = { length: 4 };
const SEGMENT = { kind: 0x19, size: 72, sectionCount: 64 };
const SECTION = { size: 80, fileOffset: 48 };
const SIGNATURE_COMMAND_SIZE = 16;

/** The free bytes between the end of the load commands and the first section's contents. */
function roomAfterCommands(bytes: Buffer): number {
  const starts: number[] = [];
  let at = HEADER.size;
  for (let left = bytes.readUInt32LE(HEADER.commandCount); left > 0; left--) {
    const isSegment = bytes.readUInt32LE(at) === SEGMENT.kind;
    const sections = isSegment ? bytes.readUInt32LE(at + SEGMENT.sectionCount) : 0;
    for (let index = 0; index < sections; index++) {
      const section = at + SEGMENT.size + index * SECTION.size;
      starts.push(bytes.readUInt32LE(section + SECTION.fileOffset));
    }
    at += bytes.readUInt32LE(at + COMMAND.length);
  }
  // A section of zeros has no contents in the file, and an offset of 0.
  return Math.min(...starts.filter((start) => start > 0)) - at;
}

/** Throws unless codesign can add its load command. It does not check that for itself. */
export function checkRoomToSign(path: string): void {
  const room = roomAfterCommands(readFileSync(path));
  if (room >= SIGNATURE_COMMAND_SIZE) return;
  throw new Error(
    `${path} has ${room} bytes free after its load commands, so signing would overwrite code`,
  );
}
