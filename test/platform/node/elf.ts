/** The smallest ELF file whose header says that it has 4096 bytes. */
export function elf(arch) {
  const bytes = Buffer.alloc(4096);
  bytes.write('\x7fELF\x02\x01', 'latin1');
  bytes.writeUInt16LE({ x64: 62, arm64: 183 }[arch], 18);
  bytes.writeUInt32LE(64, 32);
  bytes.writeUInt16LE(56, 54);
  bytes.writeUInt16LE(1, 56);
  bytes.writeUInt32LE(1024, 64 + 8);
  bytes.writeUInt32LE(3072, 64 + 32);
  return bytes;
}
