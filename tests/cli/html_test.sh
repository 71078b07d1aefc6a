# shellcheck shell=sh
# The counts are those of testdata/machines/src/samples.txt. tests/support/browser.js runs the steps,
# and fails on any console message or request.
. tests/support/views.sh

# usage: browse [FILE] <STEPS
# A sanitizer build writes the same page, so the browser would only repeat the release build's run.
browse() {
	[ "$VARIANT" = release ] || return 0
	need_program chromium
	need_program node
	node tests/support/browser.js "${1:-$T/page.html}"
}

page_of() {
	machine_name=$1
	shift
	on_machine "$machine_name" html -o "$T/page.html" "$@"
}

# Leaves the page's data in $T/out.
extract_data() {
	grep '^{"schema"' "$T/page.html" >"$T/out"
}

test_flame_graph_zooms_searches_and_inverts() {
	page_of s390x
	browse <<-'EOF'
		const row = (depth) => value(`page.flame.boxes.filter((box) => box.row === ${depth}).map(({ frame, width }) =>
			frame.label.name + " " + Math.round(100 * width / page.flame.canvas.clientWidth)).join()`);
		assert.equal(await row(1), "reader 85,swapper 15");
		await clickFrame("vfs_read");
		assert.equal(await row(7), "demo_fs_read 93,spin_lock 7");
		assert.equal(await text("#flame-status"), "vfs_read · [kernel.kallsyms] · 75.00% · 75 samples");
		assert.equal(await text("#details-name"), "vfs_read");
		assert.match(await text("#code .selected"), /^93.33% .*basr/);
		await click("#reset");
		assert.equal(await row(1), "reader 85,swapper 15");

		await press("/", ..."^hash_|idle");
		assert.equal(await text("#matched"), "64.00% matched");
		await press("(");
		assert.equal(await text("#matched"), "0.00% matched");
		await press("Escape", "i");
		assert.equal(await row(1), "hash_round 42,copy_bytes 18,cpu_idle 13,count_lines 10,hash_update 7,spin_lock 5,demo_fs_read 3,flush 2");
		assert.match(await row(2), /^hash_update 42,demo_fs_read 18,rest_init 13/);
	EOF
}

test_keys_reach_the_code_and_follow_jumps_and_calls() {
	page_of x86_64
	browse <<-'EOF'
		await press("ArrowDown", "ArrowRight");
		assert.match(await text("#flame-status"), /^swapper · 15.00%/);
		await press("ArrowLeft", ...Array(8).fill("ArrowDown"), "Enter", "c");
		assert.equal(await text("#details-name"), "hash_update");
		assert.match(await text("#code .selected"), /^85.71% .*call hash_round/);
		await press("Enter");
		assert.equal(await text("#details-name"), "hash_round");
		assert.match(await text("#code .selected"), /^73.81% /);
		await press("h");
		assert.match(await text("#code .selected"), /^26.19% /);

		await press("End");
		while (!(await text("#code .selected")).includes("jne")) await press("ArrowUp");
		const jump = await text("#code .selected");
		const ends = () => value(`[document.querySelector(".selected-jump"), document.querySelector(".selected")]
			.map((each) => each.getBoundingClientRect()).map(({ top, bottom }) => [top, bottom])`);
		const [line, from] = await ends();
		await press("Enter");
		assert.match(await text("#code .selected"), new RegExp(`(^| )${jump.split(" ").pop()}: `));
		const [, to] = await ends();
		assert(from[0] < line[1] && line[1] < from[1] && to[0] < line[0] && line[0] < to[1], "the line joins both");
		await press("Backspace");
		assert.equal(await text("#code .selected"), jump);
		await press("Backspace", "s");
		assert.equal(await text("#details-name"), "hash_update");
		assert((await texts("#code .source")).includes("demo_hash.c:19"));
		await press("Escape");
		assert(await value(`byId("details").hidden && document.activeElement === page.flame.canvas`));
	EOF
}

test_functions_sort_and_have_callers_and_callees() {
	page_of arm64
	browse <<-'EOF'
		await click("#tab-functions");
		assert.equal(await text("#function-rows tr"), "42.00% 42 42.00% hash_round [demo_hash]");
		await click("#function-columns button", "Total");
		assert.equal(await text("#function-rows tr"), "85.00% _start reader");
		await click("#function-columns button", "Function");
		await click("#function-columns button", "Function");
		assert.equal(await text("#function-rows tr"), "75.00% vfs_read [kernel.kallsyms]");
		await click("#function-rows button", "demo_fs_read");
		assert.deepEqual(await texts("#callers li"), ["100.00% vfs_read"]);
		assert.deepEqual(await texts("#callees li"), ["70.00% verify_block", "25.71% copy_bytes"]);
		await click("#callees button", "copy_bytes");
		assert.equal(await text("#details-facts"), "[kernel.kallsyms] · self 18.00% (18) · total 18.00% (18)");
		await press("/", ..."hash");
		assert.deepEqual(await texts("#function-rows button"), ["hash_update", "hash_round"]);
	EOF
}

test_shares_are_by_period_and_recursion_counts_once() {
	capture_on s390x <<-EOF
		sample pid=100 period=3 chain=kernel,vfs_read.i2,vfs_read.ret1,vfs_read.ret1,sys_read.ret1
		sample pid=100 period=1 chain=kernel,cpu_idle.i2
	EOF
	run postperf html "$T/perf.data" --symfs "$ROOT" -o "$T/page.html" --functions 1
	browse <<-'EOF'
		await press("2", "Enter");
		assert.equal(await text("#function-rows tr"), "75.00% 1 75.00% vfs_read [kernel.kallsyms]");
		assert.deepEqual((await texts("#callers li")).sort(), ["100.00% sys_read", "100.00% vfs_read"]);
		await press("ArrowDown", "Enter");
		assert.match(await text("#code"), /higher --functions, or run: postperf annotate cpu_idle/);
	EOF
}

test_events_switch_and_the_theme_follows_the_reader() {
	two_event_capture
	run postperf html "$T/perf.data" --symfs "$ROOT" -o "$T/page.html"
	browse <<-'EOF'
		await value(`byId("event").selectedIndex = 1; byId("event").dispatchEvent(new Event("change"))`);
		await clickFrame("count_lines");
		assert.equal(await text("#flame-status"), "count_lines · reader · 100.00% · 2 samples");
		assert.match(await text("#code .selected"), /^100.00% /);
		const reds = () => value(`[parseInt(getComputedStyle(document.body).backgroundColor.slice(4)),
			((pen) => (pen.drawImage(page.flame.canvas, 0, 0), pen.getImageData(99, 5, 1, 1).data[0]))(
				make("canvas").getContext("2d"))].map((red) => red > 128).join()`);
		await preferScheme("dark");
		assert.equal(await reds(), "false,false");
		await press("t");
		assert.equal(await reds(), "true,true");
		await press("?");
		assert(await value(`byId("keys").open`));
	EOF
}

test_an_inlined_frame_opens_the_code_that_holds_it() {
	echo 'sample pid=100 chain=kernel,sys_read.i1' | capture_on x86_64
	run postperf html "$T/perf.data" --symfs "$ROOT" -o "$T/page.html" --inline --source-dir testdata/machines/src
	browse <<-'EOF'
		await clickFrame("file_of");
		assert.match(await text("#details-facts"), /inlined into sys_read/);
		assert.match(await text("#code"), /return &files\[fd & 3\]; 100.00% 4: and/);
	EOF
}

test_modules_and_findings_name_no_file_of_the_host() {
	machine=testdata/machines/s390x
	mkdir "$T/secret"
	cp $machine/root/boot/vmlinux* $machine/root/lib/modules/*/kernel/demo_fs.ko "$T/secret"
	cp testdata/machines/arm/root/lib/modules/*/kernel/demo_hash.ko "$T/secret"
	cp $machine/perf.data "$T/secret"
	run postperf html "$T/secret/perf.data" --images "$T/secret" -o "$T/page.html"
	expect_lacks "$T/page.html" secret
	browse <<-'EOF'
		await press("3");
		assert.match((await texts("#module-rows tr"))[1], /^3.00% 70.00% demo_fs 0x3ff80010000 /);
		await click("#module-rows button", "demo_fs");
		assert((await texts("#module-rows .section")).some((row) => row.startsWith(".text 0x3ff80010050 ")));
		await press("4");
		assert.match(await text("#findings details"), /^refused ?\[demo_hash\] ?self 49.00%.* Refused demo_hash.ko: /);
		await press("1");
		await clickFrame("[demo_hash]");
		assert.match(await text("#code"), /has no name/);
	EOF
}

test_hostile_names_stay_text() {
	hostile_capture
	run postperf html "$T/hostile.data" --symfs "$T/hostile" -o "$T/page.html" --title '</title><script>alert(1)'
	expect_lacks "$T/page.html" "$(printf '\033')" "$(printf '\377')"
	browse <<-'EOF'
		assert.equal(await text("h1"), "</title><script>alert(1)");
		await press("2");
		const names = await texts("#function-rows button");
		assert.deepEqual([names.length, names[0], names[2], names[6]],
			[7, "<img src=x onerror=alert(1)><!--", "line\\x0abreak\\x1b[31m", "</svg>]]>&"]);
		for (const name of names) {
			await click("#function-rows button", name);
			assert.equal(await text("#details-name"), name);
			assert((await text("#code .heading")).includes(name));
		}
		assert.equal(await text("#callers button"), "</script>\\x1b[2J");
		assert.equal(await value(`document.querySelectorAll("img, script").length`), 2);
	EOF
}

test_no_samples_and_a_very_deep_stack_still_open() {
	capture_on s390x </dev/null
	run postperf html "$T/perf.data" --symfs "$ROOT" -o "$T/page.html"
	browse <<-'EOF'
		assert.equal(await value("page.tab"), "findings");
		await press("1", "ArrowDown", "Enter", "i", "2", "/", "a");
	EOF
	awk 'BEGIN { printf "sample pid=100 period=0 chain=kernel"; while (i++ < 4000) printf ",vfs_read.ret1"; print "" }' |
		capture_on s390x
	run postperf html "$T/perf.data" --symfs "$ROOT" -o "$T/page.html"
	browse <<-'EOF'
		assert.equal(await value("page.flame.boxes.length"), 241);
		await value("page.flame.choose(page.flame.boxes[240].frame)");
		assert.equal(await value("Math.max(...page.flame.boxes.map((box) => box.frame.depth))"), 480);
	EOF
}

test_every_machine_has_its_totals_and_code() {
	for arch in $MACHINES; do
		page_of "$arch"
		extract_data
		expect_equal '[100,[31,11]]' "$(jq -c '[(.events[0].nodeSamples | add),
			(.code[0] | select(.names == ["hash_round"]).listing.heat[0] | map(.[1]))]' "$T/out")"
	done
}

test_the_page_is_the_same_anywhere() {
	page_of ppc64le -j 1
	cp -r testdata/machines/ppc64le "$T/copy"
	run postperf html "$T/copy/perf.data" --symfs "$T/copy/root" -j 4
	cmp "$T/page.html" "$T/out"
}

test_the_svg_zooms_and_searches() {
	on_machine s390x export --format flamegraph -o "$T/flame.svg"
	browse "$T/flame.svg" <<-'EOF'
		const widthOf = (name) => value(`Math.round(Array.from(document.querySelectorAll("#frames svg:not(.hidden)"))
			.filter((frame) => frame.lastChild.textContent === "${name}")
			.reduce((sum, frame) => sum + parseFloat(frame.getAttribute("width")), 0))`);
		await click("#frames text", "vfs_read");
		assert.deepEqual([await widthOf("hash_round"), await widthOf("main"), await widthOf("swapper")], [56, 100, 0]);
		answerPromptsWith("^hash_|idle");
		await press("/");
		assert.equal(await text("#matched"), "Matched: 64.00%");
		await press("Escape");
		assert.equal(await widthOf("hash_round"), 42);
	EOF
}
