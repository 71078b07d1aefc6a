#include "arch-x86/encoding.h"

#include "formats/target/decoding.h"

enum {
	REX_B = 1,
	REX_X = 2,
	REX_R = 4,
	REX_W = 8
};

/*
 * What follows each opcode:
 *   .  nothing           b  1 byte            B  ModRM and 1 byte
 *   m  ModRM             w  2 bytes           Z  ModRM and 2 or 4 bytes
 *   r  ModRM, no memory  z  2 or 4 bytes      t  ModRM, and for "test" 1 byte
 *   j  a branch offset   v  2, 4 or 8 bytes   T  ModRM, and for "test" 2 or 4 bytes
 *   a  an address        e  3 bytes           q  ModRM, and for SSE4a 2 bytes
 *   f  a far address     x  no instruction    D  ModRM and 4 bytes
 */
static const char base_shapes[] = "mmmmbz..mmmmbz.x" /* 00 */
				  "mmmmbz..mmmmbz.."
				  "mmmmbzx.mmmmbzx."
				  "mmmmbzx.mmmmbzx."
				  "................" /* 40 */
				  "................"
				  "..mmxxxxzZbB...."
				  "bbbbbbbbbbbbbbbb"
				  "BZBBmmmmmmmmmmmm" /* 80 */
				  "..........f....."
				  "aaaa....bz......"
				  "bbbbbbbbvvvvvvvv"
				  "BBw.mmBZe.w..b.." /* c0 */
				  "mmmmbbx.mmmmmmmm"
				  "bbbbbbbbjjfb...."
				  "x.xx..tT......mm";

static const char map_0f_shapes[] = "mmmmx.....x.xm.B" /* 00 */
				    "mmmmmmmmmmmmmmmm"
				    "rrrrxxxxmmmmmmmm"
				    "......x.xxxxxxxx"
				    "mmmmmmmmmmmmmmmm" /* 40 */
				    "mmmmmmmmmmmmmmmm"
				    "mmmmmmmmmmmmmmmm"
				    "BBBBmmm.qmxxmmmm"
				    "jjjjjjjjjjjjjjjj" /* 80 */
				    "mmmmmmmmmmmmmmmm"
				    "...mBmmm...mBmmm"
				    "mmmmmmmmmmBmmmmm"
				    "mmBmBBBm........" /* c0 */
				    "mmmmmmmmmmmmmmmm"
				    "mmmmmmmmmmmmmmmm"
				    "mmmmmmmmmmmmmmmm";

/* Reading past the end yields zeros, and leaves ->used above the size. */
struct reader {
	struct bytes bytes;
	size_t used;
};

static uint8_t peek(const struct reader *reader)
{
	return reader->used < reader->bytes.size ? reader->bytes.data[reader->used] : 0;
}

static uint8_t next_byte(struct reader *reader)
{
	uint8_t byte = peek(reader);

	reader->used++;
	return byte;
}

static int64_t next_signed(struct reader *reader, uint8_t size)
{
	const uint8_t *at = bytes_slice(reader->bytes, reader->used, size).data;

	reader->used += size;
	return at && size ? sign_extend(load_uint(at, size, false), 8u * size) : 0;
}

static bool take_legacy_prefix(uint8_t byte, struct x86_encoding *out)
{
	switch (byte) {
	case 0x26:
	case 0x2e:
	case 0x36:
	case 0x3e:
	case 0x64:
	case 0x65:
		out->segment = byte;
		return true;
	case 0x66:
		out->operand_prefix = true;
		return true;
	case 0x67:
		out->address_size = out->long_mode ? 4 : 2;
		return true;
	case 0xf0:
		out->lock = true;
		return true;
	case 0xf2:
	case 0xf3:
		out->repeat = byte;
		return true;
	default:
		return false;
	}
}

static void read_prefixes(struct reader *reader, struct x86_encoding *out)
{
	for (;; reader->used++) {
		uint8_t byte = peek(reader);

		if (out->long_mode && (byte & 0xf0) == 0x40)
			out->rex = byte;
		else if (take_legacy_prefix(byte, out))
			out->rex = 0; /* it counts only right before the opcode */
		else
			break;
	}
	out->prefix_size = (uint8_t)reader->used;
	out->selector = out->repeat ? out->repeat : out->operand_prefix ? 0x66 : 0;
	out->wide = out->rex & REX_W;
}

/* Outside long mode, VEX and EVEX are the register forms that les, lds and bound lack. */
static enum x86_scheme scheme_of(uint8_t first, uint8_t second, bool long_mode)
{
	if (first == 0x8f)
		return (second & 0x1f) >= 8 ? X86_XOP : X86_LEGACY;
	if (!long_mode && second < 0xc0)
		return X86_LEGACY;
	if (first == 0xc4 || first == 0xc5)
		return X86_VEX;
	return first == 0x62 ? X86_EVEX : X86_LEGACY;
}

static void read_vector_prefix(struct reader *reader, uint8_t first, struct x86_encoding *out)
{
	static const uint8_t selectors[] = { 0, 0x66, 0xf3, 0xf2 };
	uint8_t second = next_byte(reader);
	bool is_short = first == 0xc5;
	uint8_t third = is_short ? second & 0x7f : next_byte(reader);

	out->rex = (uint8_t)(~second >> 5 & (is_short ? REX_R : 7));
	out->map = is_short ? X86_MAP_0F : second & 0x1f;
	out->wide = third & 0x80;
	out->vvvv = (uint8_t)(~third >> 3 & 15);
	out->vector_length = third >> 2 & 1;
	out->selector = selectors[third & 3];
	if (out->scheme == X86_EVEX) {
		uint8_t fourth = next_byte(reader);

		out->map = third & 4 ? second & 15 : 0;
		out->reg = (uint8_t)(~second & 16);
		out->vvvv |= (uint8_t)((~fourth & 8) << 1);
		out->vector_length = fourth >> 5 & 3;
		out->zeroing = fourth & 0x80;
		out->broadcast = fourth & 0x10;
		out->mask = fourth & 7;
	}
	if (!out->long_mode) {
		out->rex = out->reg = 0;
		out->vvvv &= 7;
	}
}

static char vector_shape(const struct x86_encoding *encoding)
{
	if (encoding->scheme == X86_XOP)
		return (char)(encoding->map <= 10 ? "BmD"[encoding->map - 8] : 'x');
	switch (encoding->map) {
	case X86_MAP_0F:
		if (encoding->opcode == 0x77)
			return '.';
		return map_0f_shapes[encoding->opcode] == 'B' ? 'B' : 'm';
	case X86_MAP_0F38:
		return 'm';
	case X86_MAP_0F3A:
		return 'B';
	case 5:
	case 6:
		return encoding->scheme == X86_EVEX ? 'm' : 'x';
	default:
		return 'x';
	}
}

static bool left_out_of_long_mode(uint8_t opcode)
{
	static const uint8_t opcodes[] = { 0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f,
					   0x27, 0x2f, 0x37, 0x3f, 0x60, 0x61, 0x82,
					   0x9a, 0xce, 0xd4, 0xd5, 0xea };

	return memchr(opcodes, opcode, sizeof(opcodes));
}

/* Returns the opcode's shape. */
static char read_opcode(struct reader *reader, struct x86_encoding *out)
{
	out->opcode = next_byte(reader);
	out->scheme = (uint8_t)scheme_of(out->opcode, peek(reader), out->long_mode);
	if (out->scheme != X86_LEGACY) {
		if (out->rex || out->selector || out->lock)
			return 'x';
		read_vector_prefix(reader, out->opcode, out);
		out->opcode = next_byte(reader);
		return vector_shape(out);
	}
	if (out->opcode != 0x0f) {
		if (out->long_mode && left_out_of_long_mode(out->opcode))
			return 'x';
		return base_shapes[out->opcode];
	}
	out->map = X86_MAP_0F;
	out->opcode = next_byte(reader);
	if (out->opcode != 0x38 && out->opcode != 0x3a)
		return map_0f_shapes[out->opcode];
	out->map = out->opcode == 0x38 ? X86_MAP_0F38 : X86_MAP_0F3A;
	out->opcode = next_byte(reader);
	return out->map == X86_MAP_0F38 ? 'm' : 'B';
}

static void read_address_16(unsigned int mod, unsigned int rm, struct x86_encoding *out)
{
	enum {
		BX = 3,
		BP = 5,
		SI = 6,
		DI = 7
	};
	static const uint8_t bases[] = { BX, BX, BP, BP, SI, DI, BP, BX };
	bool is_absolute = mod == 0 && rm == 6;

	if (!is_absolute)
		out->base = bases[rm];
	if (rm < 4)
		out->index = rm & 1 ? DI : SI;
	out->displacement_size = (uint8_t)(is_absolute ? 2 : mod);
}

static void read_address(struct reader *reader, unsigned int mod, unsigned int rm,
			 struct x86_encoding *out)
{
	unsigned int base = rm;

	if (rm == 4) {
		uint8_t sib = next_byte(reader);
		uint8_t index = (uint8_t)(insn_bits(sib, 3, 3) | (out->rex & REX_X ? 8 : 0));

		base = sib & 7;
		out->scale = (uint8_t)(1 << (sib >> 6));
		out->vector_index = index | (out->vvvv & 16);
		if (index != 4)
			out->index = index;
	}
	if (mod == 0 && base == 5) {
		out->is_rip_relative = out->long_mode && rm == 5;
		out->displacement_size = 4;
		return;
	}
	out->base = (uint8_t)(base | (out->rex & REX_B ? 8 : 0));
	out->displacement_size = (uint8_t)(mod == 2 ? 4 : mod);
}

static void read_modrm(struct reader *reader, bool may_be_memory, struct x86_encoding *out)
{
	uint8_t modrm = next_byte(reader);
	unsigned int mod = modrm >> 6, rm = modrm & 7;

	out->modrm = modrm;
	out->reg |= (uint8_t)(insn_bits(modrm, 3, 3) | (out->rex & REX_R ? 8 : 0));
	out->rm = (uint8_t)(rm | (out->rex & REX_B ? 8 : 0));
	out->has_memory = may_be_memory && mod != 3;
	if (!out->has_memory) {
		if (out->scheme == X86_EVEX && (out->rex & REX_X))
			out->rm |= 16;
		return;
	}
	if (out->address_size == 2)
		read_address_16(mod, rm, out);
	else
		read_address(reader, mod, rm, out);
	out->displacement = next_signed(reader, out->displacement_size);
}

static uint8_t immediate_size(char shape, const struct x86_encoding *encoding)
{
	uint8_t operand_size = encoding->operand_prefix && !encoding->wide ? 2 : 4;
	bool is_test = x86_opcode_extension(encoding) < 2;

	switch (shape) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'D':
		return 4;
	case 'z':
	case 'Z':
		return operand_size;
	case 'j':
		return encoding->long_mode ? 4 : operand_size;
	case 'v':
		return encoding->wide ? 8 : operand_size;
	case 'a':
		return encoding->address_size;
	case 'f':
		return (uint8_t)(operand_size + 2);
	case 't':
		return is_test ? 1 : 0;
	case 'T':
		return is_test ? operand_size : 0;
	case 'q':
		return encoding->selector ? 2 : 0;
	default:
		return 0;
	}
}

static bool is_undefined_extension(const struct x86_encoding *encoding)
{
	unsigned int extension = x86_opcode_extension(encoding);

	if (encoding->map != X86_MAP_BASE)
		return false;
	switch (encoding->opcode) {
	case 0x8d:
		return !encoding->has_memory;
	case 0x8f:
		return extension != 0;
	case 0xc6:
	case 0xc7:
		return extension != 0 && encoding->modrm != 0xf8;
	case 0xfe:
		return extension >= 2;
	case 0xff:
		return extension == 7 ||
		       ((extension == 3 || extension == 5) && !encoding->has_memory);
	default:
		return false;
	}
}

bool x86_split(struct bytes bytes, bool long_mode, struct x86_encoding *out)
{
	struct reader reader = { { bytes.data, MIN(bytes.size, X86_MAX_INSN_SIZE) } };
	char shape;

	*out = (struct x86_encoding){
		.long_mode = long_mode,
		.address_size = long_mode ? 8 : 4,
		.base = X86_NO_REGISTER,
		.index = X86_NO_REGISTER,
		.scale = 1,
	};
	read_prefixes(&reader, out);
	shape = read_opcode(&reader, out);
	if (shape == 'x')
		return false;
	if (strchr("mrBZtTqD", shape))
		read_modrm(&reader, shape != 'r', out);
	out->immediate_size = immediate_size(shape, out);
	out->immediate = next_signed(&reader, out->immediate_size);
	out->size = (uint8_t)reader.used;
	return reader.used <= reader.bytes.size && !is_undefined_extension(out);
}
