#!/bin/sh
# Prints the completion for bash, made from the program's own help. Usage: completion.sh BINARY
set -eu
hypercol=$1

# The flags in a help text's usage and table, but not those of its example.
flags() {
    "$hypercol" "$@" --help | grep -E '^(usage:|  )' | sed 's/\[mpiexec[^]]*\]//' |
        sed -E 's/^( +[^ ].*[^ ])  .*/\1/' | grep -oE '(^|[[( ])--?[a-z][a-z-]*' | tr -d '[( ' |
        sort -u | tr '\n' ' '
}

commands=$("$hypercol" --help | sed -n '/^Commands/,$s/^  \([a-z]*\) .*/\1/p' | tr '\n' ' ')
types=$("$hypercol" describe | sed -n 's/^\([A-Za-z0-9]*\) .*/\1/p' | tr '\n' ' ')

cat <<END
# Completion for hypercol. Where it offers nothing, bash offers file names.
_hypercol() {
    local word=\${COMP_WORDS[COMP_CWORD]} flags= words=
    case \${COMP_WORDS[1]} in
END
for command in $commands; do
    echo "    $command) flags='$(flags "$command")--help' ;;"
done
cat <<END
    *) flags='$(flags)' ;;
    esac
    case \$COMP_CWORD:\${COMP_WORDS[1]} in
    1:*) words='$commands' ;;
    2:new) words='lca cosmoflow' ;;
    2:describe) words='$types' ;;
    esac
    [[ \$word == -* ]] && words=\$flags
    mapfile -t COMPREPLY < <(compgen -W "\$words" -- "\$word")
}
complete -o default -F _hypercol hypercol
END
