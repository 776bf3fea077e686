; Installs for the current user, so it needs no administrator. VERSION, FILES and OUTPUT come from the command line.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor zlib
Name "Sidepocket"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Sidepocket"

!include MUI2.nsh
!include LogicLib.nsh
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Sidepocket"
!define MUI_ICON "icon.ico"
!define MUI_UNICON "icon.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\sidepocket.exe"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows cannot delete a program that runs, and closing the window leaves it running in the tray.
!macro RemovePrograms
  ${Do}
    ClearErrors
    Delete "$INSTDIR\sidepocket.exe"
    Delete "$INSTDIR\sidepocket.com"
    ${IfNot} ${Errors}
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL "Sidepocket is running. Choose Quit in its menu or its tray icon, then Retry." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

Section
  !insertmacro RemovePrograms
  SetOutPath "$INSTDIR"
  File "${FILES}/sidepocket.exe" "${FILES}/sidepocket.com" "${FILES}/LICENSES.txt"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Sidepocket.lnk" "$INSTDIR\sidepocket.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Sidepocket"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\sidepocket.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

; The data folder stays.
Section Uninstall
  !insertmacro RemovePrograms
  Delete "$INSTDIR\LICENSES.txt"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Sidepocket.lnk"
  DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "Sidepocket"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
