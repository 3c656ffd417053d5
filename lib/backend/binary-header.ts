// Reads enough of a library's header to refuse it before the OS maps it. On Linux, dlopen dies of
// SIGBUS on a truncated file, and calls one for another architecture "No such file or directory".

interface BinaryHeader {
  format: 'ELF' | 'PE' | 'Mach-O';
  /** As `process.arch` names it. Undefined for a rare architecture or a universal binary. */
  arch: string | undefined;
  /** How many bytes the header says that the file has, at least. */
  size: number;
}

const ELF_MACHINES: Record<number, string> = { 62: 'x64', 183: 'arm64' };
const PE_MACHINES: Record<number, string> = { 332: 'ia32', 34404: 'x64', 43620: 'arm64' };
const MACH_CPUS: Record<number, string> = { 16777223: 'x64', 16777228: 'arm64' };
const FORMATS: Record<string, BinaryHeader['format']> = { win32: 'PE', darwin: 'Mach-O' };

/** Says what is wrong with a library for this machine, or nothing if the OS should try it. */
export function findFault(
  bytes: Buffer,
  host: { platform: string; arch: string } = process,
): string | undefined {
  const truncated = `is truncated (it ends after ${bytes.length} bytes)`;
  let header: BinaryHeader | undefined;
  try {
    header = readHeader(bytes);
  } catch {
    // A read went past the end.
    return truncated;
  }
  if (!header) return undefined;
  if (header.format !== (FORMATS[host.platform] ?? 'ELF')) {
    return `is for another operating system (its format is ${header.format})`;
  }
  if (header.arch && header.arch !== host.arch) {
    return `is for ${header.arch}, and this process is ${host.arch}`;
  }
  return header.size > bytes.length ? truncated : undefined;
}

function readHeader(bytes: Buffer): BinaryHeader | undefined {
  const magic = bytes.readUInt32BE(0);
  if (magic === 0x7f454c46) return readElf(bytes);
  if (magic === 0xcffaedfe) return readMachO(bytes);
  if (magic === 0xcafebabe) return readUniversal(bytes);
  if (magic >>> 16 === 0x4d5a) return readPe(bytes);
  return undefined;
}

/** The farthest that any entry of a table reaches into the file. */
function farthest(start: number, count: number, stride: number, end: (at: number) => number) {
  let size = 0;
  for (let index = 0; index < count; index++) size = Math.max(size, end(start + index * stride));
  return size;
}

function readElf(bytes: Buffer): BinaryHeader {
  const wide = bytes.readUInt8(4) === 2;
  const little = bytes.readUInt8(5) === 1;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const half = (at: number): number => view.getUint16(at, little);
  const word = (at: number): number =>
    wide ? Number(view.getBigUint64(at, little)) : view.getUint32(at, little);
  // Where e_phoff, e_phentsize, p_offset and p_filesz are, in each of the two layouts.
  const [table, stride, offset, length] = wide ? [32, 54, 8, 32] : [28, 42, 4, 16];
  const size = farthest(
    word(table),
    half(stride + 2),
    half(stride),
    (at) => word(at + offset) + word(at + length),
  );
  return { format: 'ELF', arch: ELF_MACHINES[half(18)], size };
}

function readPe(bytes: Buffer): BinaryHeader {
  const coff = bytes.readUInt32LE(0x3c) + 4;
  const sections = coff + 20 + bytes.readUInt16LE(coff + 16);
  const size = farthest(
    sections,
    bytes.readUInt16LE(coff + 2),
    40,
    (at) => bytes.readUInt32LE(at + 16) + bytes.readUInt32LE(at + 20),
  );
  return { format: 'PE', arch: PE_MACHINES[bytes.readUInt16LE(coff)], size };
}

function readMachO(bytes: Buffer): BinaryHeader {
  const SEGMENT_64 = 0x19;
  const end = 32 + bytes.readUInt32LE(20);
  let size = end;
  // A command is never shorter than 8 bytes, and saying so keeps a damaged one from looping.
  for (let at = 32; at < end; at += Math.max(8, bytes.readUInt32LE(at + 4))) {
    if (bytes.readUInt32LE(at) !== SEGMENT_64) continue;
    size = Math.max(size, Number(bytes.readBigUInt64LE(at + 40) + bytes.readBigUInt64LE(at + 48)));
  }
  return { format: 'Mach-O', arch: MACH_CPUS[bytes.readUInt32LE(4)], size };
}

function readUniversal(bytes: Buffer): BinaryHeader {
  const size = farthest(
    8,
    bytes.readUInt32BE(4),
    20,
    (at) => bytes.readUInt32BE(at + 8) + bytes.readUInt32BE(at + 12),
  );
  return { format: 'Mach-O', arch: undefined, size };
}
