# Writes the C source of a made-up kernel (name=kernel) or module. Equal seeds give equal code.
function random(limit) {
	seed = seed * 16807 % 2147483647
	return int(seed / 7) % limit
}

function work(count) {
	for (count = 1 + random(3); count--;)
		printf "\tstate = (state %s %d) ^ x;\n", random(2) ? "+" : "*", 3 + random(random(2) ? 100 : 70000)
}

function define(prefix, index_, count, storage,    calls) {
	printf "%s KEEP long %s%d(long x)\n{\n", storage, prefix, index_
	for (calls = index_ < count - 2 ? 1 + random(3) : 0; calls--;) {
		work()
		if (name != "kernel" && random(2))
			printf "\tx += k%d(x);\n", random(KERNEL_FUNCTIONS)
		else
			printf "\tx += %s%d(x);\n", prefix, index_ + 1 + random(count - index_ - 1)
	}
	work()
	print "\treturn x + 1;\n}"
}

BEGIN {
	KERNEL_FUNCTIONS = 32
	MODULE_FUNCTIONS = 12
	print "#define KEEP __attribute__((noipa))\nstatic volatile long state;"
	for (i = 0; i < KERNEL_FUNCTIONS; i++)
		printf "long k%d(long);\n", i
	if (name == "kernel") {
		print "const char linux_banner[] = \"Linux version 6.1.0-demo (postperf)\";"
		for (i = KERNEL_FUNCTIONS; i--;)
			define("k", i, KERNEL_FUNCTIONS, "")
		print "KEEP long do_one_initcall(long (*init)(void)) { return init() + 1; }"
		print "KEEP long dispatch(long (*operation)(long)) { return operation(1) + 1; }"
		print "__attribute__((section(\".init.text\"))) long start_kernel(void) { return k0(0) + 1; }"
		exit
	}
	printf "const char info[] __attribute__((section(\".modinfo\"))) = "
	printf "\"name=%s\\0vermagic=6.1.0-demo SMP mod_unload \";\n", name
	for (i = MODULE_FUNCTIONS; i--;)
		define(name "_", i, MODULE_FUNCTIONS, i % 2 ? "static __attribute__((used))" : "")
	printf "long (*volatile operation)(long) = %s_0;\n", name
	print "__attribute__((section(\".init.text\"))) long init_module(void)\n{\n\tlong x = 0;"
	for (i = 0; i < 3; i++) {
		work()
		printf "\tx += k%d(x);\n", random(KERNEL_FUNCTIONS)
	}
	print "\treturn operation(x) + 1;\n}"
}
