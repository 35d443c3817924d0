// The Python package's program. All its code is in the package's library, so the two share it.

int hypercol_main(int count, char **arguments);

int main(int count, char **arguments) {
    return hypercol_main(count, arguments);
}
