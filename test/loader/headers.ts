// The smallest file of each format whose header says that it has 4096 bytes.

function file(write) {
  const bytes = Buffer.alloc(4096);
  write(bytes);
  return bytes;
}

export const elf = (arch) =>
  file((bytes) => {
    bytes.write('\x7fELF\x02\x01', 'latin1');
    bytes.writeUInt16LE({ x64: 62, arm64: 183 }[arch], 18);
    bytes.writeUInt32LE(64, 32);
    bytes.writeUInt16LE(56, 54);
    bytes.writeUInt16LE(1, 56);
    bytes.writeUInt32LE(1024, 64 + 8);
    bytes.writeUInt32LE(3072, 64 + 32);
  });

export const pe = (arch) =>
  file((bytes) => {
    bytes.write('MZ');
    bytes.writeUInt32LE(128, 0x3c);
    bytes.write('PE', 128);
    bytes.writeUInt16LE({ x64: 0x8664, arm64: 0xaa64 }[arch], 132);
    bytes.writeUInt16LE(1, 134);
    bytes.writeUInt16LE(240, 148);
    bytes.writeUInt32LE(3072, 392 + 16);
    bytes.writeUInt32LE(1024, 392 + 20);
  });

export const machO = (arch) =>
  file((bytes) => {
    bytes.writeUInt32LE(0xfeedfacf);
    bytes.writeUInt32LE({ x64: 0x01000007, arm64: 0x0100000c }[arch], 4);
    bytes.writeUInt32LE(72, 20);
    bytes.writeUInt32LE(0x19, 32);
    bytes.writeUInt32LE(72, 36);
    bytes.writeUInt32LE(1024, 32 + 40);
    bytes.writeUInt32LE(3072, 32 + 48);
  });

export const universal = () =>
  file((bytes) => {
    bytes.writeUInt32BE(0xcafebabe);
    bytes.writeUInt32BE(1, 4);
    bytes.writeUInt32BE(1024, 16);
    bytes.writeUInt32BE(3072, 20);
  });

export const FORMATS = { linux: elf, win32: pe, darwin: machO };
