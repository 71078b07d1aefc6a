# shellcheck shell=sh

test_features_with_record_types_of_their_own_are_read() {
	mkcapture "$T/whole" layout=pipe <<-'EOF'
		event
		sample ip=0x1000 mode=user
	EOF
	{
		head -c 16 "$T/whole"
		# Types 69 and 71, which now are ID_INDEX and AUXTRACE: the host's name and perf's version.
		printf '\105\0\0\0\0\0\20\0\4\0\0\0old\0\107\0\0\0\0\0\20\0\4\0\0\0v3\0\0'
		tail -c +17 "$T/whole"
	} >"$T/perf.data"
	run postperf script --header -F ip -i "$T/perf.data"
	out_has 'hostname : old' 'perf version : v3' 1000
}
