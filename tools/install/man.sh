#!/bin/sh
# Prints the man page, made from the program's own help. Usage: man.sh BINARY
set -eu
hypercol=$1

# Keeps the help's own lines and columns, whatever characters they hold.
as_it_is() {
    echo .nf
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/~/\\(ti/g' -e 's/^\./\\\&./'
    echo .fi
}

help=$("$hypercol" --help)
cat <<END
.TH HYPERCOL 1 "" "$("$hypercol" --version)"
.SH NAME
hypercol \\- simulate and train columns of neural layers, from PetaVision params files
.SH SYNOPSIS
END
printf '%s\n' "$help" | sed -e '/^$/,$d' -e 's/^.\{7\}//' | as_it_is
echo .SH DESCRIPTION
printf '%s\n' "$help" | sed '1,/^$/d' | as_it_is
echo .SH COMMANDS
for command in $(printf '%s\n' "$help" | sed -n '/^Commands/,$s/^  \([a-z]*\) .*/\1/p'); do
    echo ".SS $command"
    "$hypercol" "$command" --help | as_it_is
done
cat <<END
.SH EXIT STATUS
0 for success, 1 for a failure, and 2 for a wrong call.
.SH SEE ALSO
.BR mpiexec (1),
and the manual in share/doc/hypercol, which starts with tutorial.md.
END
