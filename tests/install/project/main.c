/* Calls no MPI itself, so a linker sees no reason to keep the drop-in. */
int sum_is_right(void);

int main(void) { return sum_is_right() ? 0 : 1; }
