/* Python runs inside this process, so the taskbar and Task Manager show Aucuba's name and icon. */
#include <stdlib.h>
#include <string.h>

__declspec(dllimport) int Py_Main(int count, wchar_t **arguments);

int wmain(int count, wchar_t **given) {
    wchar_t *first[] = {given[0], ARGUMENTS};
    int first_count = sizeof first / sizeof *first;
    wchar_t *all[first_count + count];
    memcpy(all, first, sizeof first);
    memcpy(all + first_count, given + 1, count * sizeof *given);
    return Py_Main(first_count + count - 1, all);
}
