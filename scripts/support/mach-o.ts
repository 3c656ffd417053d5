import { readFileSync } from 'node:fs';

// Sizes and offsets in bytes, from Apple's mach-o/loader.h, for 64-bit files.
const HEADER = { size: 32, cpuType: 4, cpuSubtype: 8, commandCount: 16 };
const COMMAND = { length: 4 };
const SEGMENT = { kind: 0x19, size: 72, sectionCount: 64 };
const SECTION = { size: 80, fileOffset: 48 };
const SIGNATURE_COMMAND_SIZE = 16;
/** From mach-o/fat.h. Each architecture starts on a page, and arm64's pages have 2^14 bytes. */
const FAT = { magic: 0xcafebabe, alignment: 14 };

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

/** Makes one universal file of several files that each hold one architecture, as `lipo` does. */
export function joinArchitectures(paths: string[]): Buffer {
  const words = [FAT.magic, paths.length];
  const pages: Buffer[] = [];
  const pageSize = 2 ** FAT.alignment;
  let offset = pageSize;
  for (const path of paths) {
    const bytes = readFileSync(path);
    const cpu = [bytes.readUInt32LE(HEADER.cpuType), bytes.readUInt32LE(HEADER.cpuSubtype)];
    words.push(...cpu, offset, bytes.length, FAT.alignment);
    const padding = path === paths.at(-1) ? 0 : -bytes.length & (pageSize - 1);
    pages.push(bytes, Buffer.alloc(padding));
    offset += bytes.length + padding;
  }
  const header = Buffer.alloc(pageSize);
  for (const [index, word] of words.entries()) header.writeUInt32BE(word, 4 * index);
  return Buffer.concat([header, ...pages]);
}
