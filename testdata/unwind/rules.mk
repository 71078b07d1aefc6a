# The captures are recorded from these programs with record.sh, and hold until the code changes.
testdata-unwind:
	sh testdata/unwind/make.sh
