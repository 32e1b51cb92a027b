/** What `tinyProgram` exits with. No shell or loader gives this code for a program that it cannot run. */
export const TINY_EXIT_CODE = 42;

const LOAD_ADDRESS = 0x400000n;
const ELF_HEADER_BYTES = 64;
const SEGMENT_HEADER_BYTES = 56;

/** ELF's number for each processor, and its instructions for the system call exit(42). */
const PROCESSORS: Record<string, { machine: number; code: string }> = {
  // mov eax, 60; mov edi, 42; syscall
  'linux/amd64': { machine: 62, code: 'b83c000000bf2a0000000f05' },
  // mov x8, 93; mov x0, 42; svc 0
  'linux/arm64': { machine: 183, code: 'a80b80d2400580d2010000d4' },
};

export const TINY_PLATFORMS = Object.keys(PROCESSORS);

/** A static Linux program for that platform, which shows whether an engine can emulate it with nothing pulled. */
export function tinyProgram(platform: string): Buffer | undefined {
  const processor = PROCESSORS[platform];
  if (!processor) return undefined;
  const headers = ELF_HEADER_BYTES + SEGMENT_HEADER_BYTES;
  const file = Buffer.concat([Buffer.alloc(headers), Buffer.from(processor.code, 'hex')]);
  file.write('\x7fELF\x02\x01\x01', 'latin1'); // 64 bits, little-endian, version 1
  file.writeUInt16LE(2, 16); // e_type: executable
  file.writeUInt16LE(processor.machine, 18);
  file.writeUInt32LE(1, 20); // e_version
  file.writeBigUInt64LE(LOAD_ADDRESS + BigInt(headers), 24); // e_entry
  file.writeBigUInt64LE(BigInt(ELF_HEADER_BYTES), 32); // e_phoff
  file.writeUInt16LE(ELF_HEADER_BYTES, 52);
  file.writeUInt16LE(SEGMENT_HEADER_BYTES, 54);
  file.writeUInt16LE(1, 56); // e_phnum

  const segment = file.subarray(ELF_HEADER_BYTES);
  segment.writeUInt32LE(1, 0); // p_type: load
  segment.writeUInt32LE(5, 4); // p_flags: read and execute
  segment.writeBigUInt64LE(LOAD_ADDRESS, 16); // p_vaddr
  segment.writeBigUInt64LE(BigInt(file.length), 32); // p_filesz
  segment.writeBigUInt64LE(BigInt(file.length), 40); // p_memsz
  segment.writeBigUInt64LE(0x10000n, 48); // p_align
  return file;
}
