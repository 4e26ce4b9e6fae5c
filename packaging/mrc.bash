# Completion of `mrc` for bash.

_mrc_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]}")
}

_mrc() {
  local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} script='' each options=''
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    _mrc_offer -W 'run build submit check explain test fmt repl lsp schema --help --version'
    return
  fi
  for each in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
    [[ -z $script && $each == *.mr && -f $each ]] && script=$each
  done

  if [[ $word == -* ]]; then
    case $command in
      fmt) options=--check ;;
      build) options='-o --no-parquet --no-mongodb' ;;
      submit) options='--master --conf' ;;
      explain) options=--llvm ;;
    esac
    if [[ $command != fmt && $command != schema && $command != lsp ]]; then
      # Asking for help runs nothing. `compgen -W` expands its words, so only plain names get through.
      local -a source=(-e ' ')
      [[ $script ]] && source=("$script")
      options+=" $("${COMP_WORDS[0]}" run "${source[@]}" --help 2>/dev/null | sed -nE 's/^ +(-h, +)?(--[[:alnum:]_-]+).*/\2/p')"
    fi
    _mrc_offer -W "$options"
  elif [[ $command == fmt || (-z $script && $command != schema && $command != repl) ]]; then
    compopt -o filenames 2>/dev/null
    _mrc_offer -f -X '!*.mr'
    _mrc_offer -d
  fi
}

complete -o default -F _mrc mrc
