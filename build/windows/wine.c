// Fills the two gaps in Wine 8 that stop Go programs. It is built as bcryptprimitives.dll, which each of them loads at its start.
// Only the tests' scratch drive gets it, and only under a Wine that lacks that library.
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return RtlGenRandom(data, size); }

static LONG(WINAPI *setInformation)(HANDLE, void *, void *, ULONG, int);

// Go deletes a file in the older way when Windows calls the newer one an invalid class. Wine calls it not implemented.
static LONG WINAPI setInformationAsWindows(HANDLE file, void *result, void *information, ULONG size, int class) {
  const LONG notImplemented = 0xC0000002, invalidClass = 0xC0000003;
  LONG status = setInformation(file, result, information, size, class);
  return status == notImplemented ? invalidClass : status;
}

// Go looks functions up by name. The table holds 32-bit offsets, so this library must lie a little above ntdll.
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *unused) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  char *ntdll = (char *)GetModuleHandleA("ntdll.dll");
  IMAGE_NT_HEADERS *headers = (void *)(ntdll + ((IMAGE_DOS_HEADER *)ntdll)->e_lfanew);
  IMAGE_EXPORT_DIRECTORY *exports = (void *)(ntdll + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress);
  DWORD *offsets = (void *)(ntdll + exports->AddressOfFunctions), protection;
  ULONG_PTR ours = (char *)setInformationAsWindows - ntdll;
  setInformation = (void *)GetProcAddress((HMODULE)ntdll, "NtSetInformationFile");
  for (DWORD i = 0; i < exports->NumberOfFunctions && ours <= MAXDWORD; i++) {
    if (ntdll + offsets[i] == (char *)setInformation && VirtualProtect(&offsets[i], sizeof(DWORD), PAGE_READWRITE, &protection)) offsets[i] = ours;
  }
  return TRUE;
}
