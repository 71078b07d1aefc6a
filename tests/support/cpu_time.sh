# shellcheck shell=sh
# Measures CPU time, which is steadier than the clock on a busy machine.

# usage: measure_cpu SCRATCH_FILE
# Sets $cpu_seconds to what this shell's finished commands have used. A pipe in place of the file
# would run "times" in a subshell, which starts from zero.
measure_cpu() {
	times >"$1"
	# shellcheck disable=SC2034 # for the caller
	cpu_seconds=$(awk -F '[ms ]+' 'NR == 2 { printf "%.1f", 60 * ($1 + $3) + $2 + $4 }' "$1")
}
