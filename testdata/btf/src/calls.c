/* Signatures that the calling conventions treat differently. */
#define KEEP __attribute__((used, noinline))
#define __user __attribute__((btf_type_tag("user")))

typedef struct {
	unsigned int val;
} kuid_t;

struct triple {
	long a, b, c;
};

struct __attribute__((packed)) crooked {
	char tag;
	short number;
	char end;
};

struct request {
	int id;
	unsigned int kind : 3, state : 9;
	union {
		short grid[2][3];
		char label[12];
	};
	const char __user *path;
};

void use(long value);

static KEEP void many(long a, long b, long c, long d, long e, long f, long g, long h, int ninth,
		      short tenth)
{
	use(a + b + c + d + e + f + g + h + ninth + tenth);
}

static KEEP void pairs(int first, unsigned long long second, int third, long long fourth)
{
	use(first + (second >> 20) + third + (fourth >> 20));
}

static KEEP void small_record(kuid_t uid, int after)
{
	use(uid.val + after);
}

static KEEP void large_record(int before, struct triple whole, int after)
{
	use(before + whole.b + after);
}

static KEEP void packed_record(struct crooked whole, int after)
{
	use(whole.number + after);
}

static KEEP struct triple large_result(long first)
{
	return (struct triple){ first };
}

static KEEP kuid_t small_result(int first)
{
	return (kuid_t){ first };
}

static KEEP void variadic(int first, ...)
{
	use(first);
}

static KEEP int submit(struct request *request, struct request __user *theirs,
		       const char __user *name, long number)
{
	use((long)theirs + (long)name + number);
	return request->id;
}

void exported(int first)
{
	use(first);
}
