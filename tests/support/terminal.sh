# shellcheck shell=sh
# Runs a command in a terminal of its own, with tmux, and reads the screen.

terminal() {
	LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$T/tmux" "$@"
}

# usage: start COMMAND. The shell around it stays, and leaves the status and modes in files.
start() {
	need_program tmux
	cat >"$T/session" <<-EOF
		cd "$T"
		export LC_ALL=C.UTF-8 PATH="$PATH"
		trap : INT
		stty -g >modes-before
		echo 'shell output'
		$1
		echo \$? >status
		stty -g >modes-after
		echo finished
		read -r _
	EOF
	trap 'terminal kill-server' EXIT
	terminal new-session -d -x 100 -y 30 "sh $T/session"
}

press() {
	for key; do
		terminal send-keys "$key"
		# Otherwise Escape and the next key would read as one.
		[ "$key" != Escape ] || sleep 0.3
	done
}

# Fails if the screen changed while it was read, as it does in the middle of a redraw.
read_still_screen() {
	terminal capture-pane -pe >"$T/styled" && sleep 0.05 && terminal capture-pane -p >"$T/out" &&
		terminal capture-pane -pe | cmp -s - "$T/styled"
}

# usage: await WHAT COMMAND...; the screen is in $T/out, and with its attributes in $T/styled.
await() {
	what=$1 tries=0
	shift
	until read_still_screen && "$@"; do
		[ $((tries += 1)) -lt 600 ] || fail "never saw $what on: $(cat "$T/out")"
		sleep 0.1
	done
}

sees() {
	await "'$1'" grep -qE -e "$1" "$T/out"
}

lacks() {
	! grep -qE -e "$1" "$T/out"
}

loses() {
	await "the end of '$1'" lacks "$1"
}

expect_restored() {
	sees finished
	out_has 'shell output'
	expect_same "$T/modes-before" "$T/modes-after"
	expect_equal "$1" "$(cat "$T/status")"
}
