// Reads enough of an ELF library to refuse it before the OS maps it. On Linux, dlopen dies of
// SIGBUS on a truncated file, and calls one for another architecture "No such file or directory".

const MAGIC = '\x7fELF';
const MACHINES: Record<number, string> = { 62: 'x64', 183: 'arm64' };

/** Says what is wrong with an ELF library. Any other file is left for the OS to judge. */
export function findElfFault(bytes: Buffer, hostArch: string = process.arch): string | undefined {
  if (bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) return undefined;
  try {
    const { arch, size } = readHeader(bytes);
    if (arch && arch !== hostArch) return `is for ${arch}, and this process is ${hostArch}`;
    if (size <= bytes.length) return undefined;
  } catch {
    // A read went past the end.
  }
  return `is truncated (it ends after ${bytes.length} bytes)`;
}

/** `arch` is undefined for a rare architecture. `size` is where the last segment ends. */
function readHeader(bytes: Buffer): { arch: string | undefined; size: number } {
  const wide = bytes.readUInt8(4) === 2;
  const little = bytes.readUInt8(5) === 1;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const half = (at: number): number => view.getUint16(at, little);
  const word = (at: number): number =>
    wide ? Number(view.getBigUint64(at, little)) : view.getUint32(at, little);
  // Where e_phoff, e_phentsize, p_offset and p_filesz are, in each of the two layouts.
  const [table, stride, offset, length] = wide ? [32, 54, 8, 32] : [28, 42, 4, 16];
  let size = 0;
  for (let index = 0; index < half(stride + 2); index++) {
    const at = word(table) + index * half(stride);
    size = Math.max(size, word(at + offset) + word(at + length));
  }
  return { arch: MACHINES[half(18)], size };
}
