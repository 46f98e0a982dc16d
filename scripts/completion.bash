# shellcheck shell=bash
# Bash completion for stressprim. Names come from the program itself, so they are never out of date.

# The first words of the indented lines under a heading of `stressprim list`.
_stressprim_section() {
  "$1" list ${2:+"$2"} 2>/dev/null | awk -v heading=" $3" '/^ ?[^ ]/ { on = $0 == heading } on && /^  [^ ]/ { print $1 }'
}

_stressprim() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} primitives primitive="" choices="" prefix="" typed
  local dashes=0 place
  for ((place = COMP_CWORD - 1; place > 1; --place)); do
    if [[ ${COMP_WORDS[place]} == -- && $command =~ ^(explore|replay|contention)$ ]]; then dashes=$place; fi
  done
  # After `--` come a program and its own arguments. A name without a slash is looked up on the PATH.
  if ((dashes > 0)); then
    COMPREPLY=()
    if ((COMP_CWORD == dashes + 1)) && [[ -n $word && $word != */* ]]; then
      compopt -o plusdirs 2>/dev/null
      mapfile -t COMPREPLY < <(compgen -c -- "$word" | sort -u)
    fi
    return
  fi

  primitives=$("$program" list 2>/dev/null | awk -F: '/^[^ `]/ { print $1 }')
  for typed in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
    if grep -qxF -- "$typed" <<<"$primitives"; then primitive=$typed; fi
  done

  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help | awk '/^(Subcommands|SUBCOMMANDS)/ { on = 1 } /^$/ { on = 0 } on && /^  [a-z]/ { print $1 }')"
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | grep -oP '^  (-\w,)?\K--[\w-]+')
  elif [[ $previous =~ ^--(impl|baseline)$ ]]; then
    choices="all $(_stressprim_section "$program" "$primitive" Implementations)"
    [[ $word != *,* ]] || prefix=${word%,*},
  elif [[ $previous == --set ]]; then
    choices=$("$program" list ${primitive:+"$primitive"} 2>/dev/null | grep -oP '^    \K\w+=')
    compopt -o nospace 2>/dev/null
  elif [[ $previous =~ ^--(jobs|ignore-race|schedules|accesses|transfer-ns|filter)$ ]]; then
    compopt +o default 2>/dev/null
  elif [[ $previous == --suite ]]; then
    choices="smoke ci full"
  elif [[ $previous == --format ]]; then
    choices="gbench bencher github-benchmark junit markdown csv hgrm"
  elif [[ -n $primitive && $previous == "$primitive" ]]; then
    choices=$(_stressprim_section "$program" "$primitive" Scenarios)
  elif [[ -z $primitive && ($previous != -* || $previous =~ ^--(keep-going|verbose)$) &&
    ($command =~ ^(list|run|stress|explore|contention|micro)$ ||
    ($command == gate && $COMP_CWORD -gt 3)) ]]; then
    choices=$primitives
  fi
  mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$choices" -- "${word#"$prefix"}" | sort -u)
}

# Where nothing is offered, file names are.
complete -o default -F _stressprim stressprim
