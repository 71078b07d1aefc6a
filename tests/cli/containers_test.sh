# shellcheck shell=sh
# Containers: their images, their programs at one path, and their cgroups.

one=$(printf %064d 1) two=$(printf %064d 2) list=$(printf %064d 3) inner=$(printf %064d 4)

# usage: program PATH FUNCTION [ID]
program() {
	mkdir -p "$(dirname "$T/$1")"
	mkelf "$T/$1" <<-EOF
		elf machine=x86_64 type=dyn
		section addr=0x1000 offset=0x1000 size=0x100 fill=0x90
		symbol name=$2 value=0x1000 size=0x100
		${3:+build_id id=$3}
	EOF
}

# No program has a build id, so only the layers say which file ran.
write_layers() {
	program low/bin/app old_app && program top/bin/app new_app
	program low/bin/removed removed && : >"$T/top/bin/.wh.removed"
	program low/opt/emptied emptied && program top/opt/fresh fresh && : >"$T/top/opt/.wh..wh..opq"
	program low/srv.d/deep/gone gone && : >"$T/top/.wh.srv.d"
	program low/usr/lib/kept kept && ln -s /usr/lib "$T/top/lib"
	ln "$T/low/bin/app" "$T/low/bin/twin"
	head -c 600 /dev/urandom | gzip | head -c 100 >"$T/top/broken.tar.gz"
	tar --sort=name -cf "$T/low.tar" -C "$T/low" . && tar -czf "$T/top.tgz" -C "$T/top" .
	{
		echo 'event period=1'
		for path in bin/app bin/removed opt/emptied opt/fresh srv.d/deep/gone lib/kept bin/twin; do
			echo "mmap2 start=0x1000 len=0x1000 pgoff=0x1000 path=/$path"
			echo 'sample chain=user,0x1000'
		done
	} | mkcapture "$T/perf.data"
}

# usage: expect_names NAMES OPTION...
expect_names() {
	wanted=$1
	shift
	run_frames "$@"
	expect_equal "$wanted" "$(sed 's/[+ ].*//; s/.unknown./-/' "$T/out" | xargs)"
}

stacked='new_app - - fresh - kept old_app'

test_docker_save_is_stacked() {
	write_layers
	mkdir -p "$T/image/a" "$T/image/b" "$T/image/c" "$T/image/d"
	cp "$T/low.tar" "$T/image/b/layer.tar" && cp "$T/top.tgz" "$T/image/c/layer.tar"
	ln -s ../c/layer.tar "$T/image/a/layer.tar"
	head -c 1024 /dev/zero >"$T/image/d/layer.tar"
	echo '[{"RepoTags": ["shop:1"], "Layers": ["b/layer.tar", "d/layer.tar", "a/layer.tar"]}]' >"$T/image/manifest.json"
	tar -czf "$T/image.tgz" -C "$T/image" .
	tar -cf "$T/case.tar" -C "$T" image.tgz
	for image in image image.tgz case.tar; do
		expect_names "$stacked" --images "$T/$image" --cache "$T/cache"
		expect_names "$stacked" --images "$T/$image" --cache "$T/cache"
		err_lacks damaged
	done
	run postperf doctor -i "$T/perf.data" --images "$T/image.tgz"
	out_has 'image.tgz[shop:1](bin/app)'
}

test_link_that_only_looks_as_if_it_were_in_a_layer() {
	write_layers
	mkdir -p "$T/image/a" "$T/other/a/layer.tar"
	cp "$T/low.tar" "$T/image/a/layer.tar"
	ln -s /x "$T/other/a/layer.tar/stray"
	echo '[{"Layers": ["a/layer.tar"]}]' >"$T/image/manifest.json"
	tar -cf "$T/image.tar" -C "$T/image" manifest.json a/layer.tar -C "$T/other" a/layer.tar/stray
	expect_names 'old_app removed emptied - gone kept old_app' --images "$T/image.tar"
}

test_oci_layout_is_stacked() {
	write_layers
	blobs=$T/image/blobs/sha256
	mkdir -p "$blobs"
	cp "$T/low.tar" "$blobs/$two" && cp "$T/top.tgz" "$blobs/$one"
	printf '{"manifests": [{"digest": "sha256:%s"}]}' "$list" >"$T/image/index.json"
	printf '{"manifests": [{"digest": "sha256:%s"}, {"digest": "sha256:ab"}]}' "$inner" >"$blobs/$list"
	printf '{"layers": [{"digest": "sha256:%s"}, {"digest": "sha256:%s"}]}' "$two" "$one" >"$blobs/$inner"
	tar -cf "$T/image.tar" -C "$T/image" .
	expect_names "$stacked" --images "$T/image"
	expect_names "$stacked" --images "$T/image.tar"
	rm "$blobs/$one"
	expect_names '- - - - - - -' --images "$T/image"
	err_has "its layer blobs/sha256/$one is missing"
	echo '{"manifests": [' >"$T/image/index.json"
	run_frames --images "$T/image"
	err_has 'its index.json is damaged'
}

test_two_programs_at_one_path_are_told_apart_by_build_id() {
	for name in aa bb; do
		program $name/bin/app in_$name $name$name$name$name$name$name$name$name
		mkdir -p "$T/image/$name" && tar -cf "$T/image/$name/layer.tar" -C "$T/$name" bin
	done
	echo '[{"Layers": ["aa/layer.tar"]}, {"Layers": ["bb/layer.tar"]}]' >"$T/image/manifest.json"
	tar -cf "$T/both.tar" -C "$T/image" .
	mkcapture "$T/perf.data" <<-EOF
		event period=1
		default start=0x1000 len=0x1000 pgoff=0x1000 path=/bin/app
		mmap2 pid=1 build_id=bbbbbbbbbbbbbbbb
		mmap2 pid=2 build_id=aaaaaaaaaaaaaaaa
		sample pid=1 chain=user,0x1000
		sample pid=2 chain=user,0x1000
	EOF
	expect_names 'in_bb in_aa' --images "$T/both.tar"
	expect_names 'in_bb in_aa' --images "$T/aa" --images "$T/bb"
	expect_names '- in_aa' --images "$T/aa"
	run postperf doctor -i "$T/perf.data" --images "$T/aa"
	out_has 'docker save'
	out_lacks images.tar.gz
}

test_samples_are_sorted_filtered_and_printed_by_cgroup() {
	mkcapture "$T/perf.data" <<-EOF
		event period=1 sample=ip,tid,time,period,cgroup
		cgroup cgroup=5 path=/pods/web
		cgroup cgroup=6 path=/pods/web/log
		cgroup cgroup=7 path=/pods/website
		sample cgroup=5 repeat=4
		sample cgroup=6 repeat=3
		sample cgroup=7 repeat=2
		sample cgroup=8
	EOF
	run postperf report -i "$T/perf.data" -s cgroup
	out_matches '40.00% +/pods/web *$'
	out_matches '10.00% +unknown'
	for choice in /pods/web:7 web/:7 /sys/fs/cgroup/pods/web/log:3 'web*:9' log,website:5; do
		run postperf script -i "$T/perf.data" -F cgroup --cgroup "${choice%:*}"
		expect_equal "${choice#*:}" "$(grep -c '^ /pods/web' "$T/out")"
	done
	run postperf report -i "$T/perf.data" -n -s comm --cgroup website
	out_matches '100.00% +2 '
	run postperf script -i "$T/perf.data" --json
	out_has '"/pods/web/log"'
	run_status 2 postperf report -i "$T/perf.data" --cgroup db
	expect_one_message "has no cgroup 'db'; it has /pods/web, /pods/web/log, /pods/website"
}

test_cgroups_that_were_not_recorded_are_asked_for() {
	capture=testdata/machines/arm/perf.data
	run_status 2 postperf report -s cgroup -i $capture
	expect_one_message --all-cgroups
	run_status 2 postperf report --cgroup /a -i $capture
	expect_one_message --all-cgroups
	run_status 1 postperf script -F cgroup -i $capture
	expect_one_message --all-cgroups
}
