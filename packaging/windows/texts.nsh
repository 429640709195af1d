; What the installer says beyond NSIS's own texts. The first language is the default.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese
!insertmacro MUI_LANGUAGE Japanese

!macro Text name english chinese japanese
  LangString ${name} ${LANG_ENGLISH} "${english}"
  LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
  LangString ${name} ${LANG_JAPANESE} "${japanese}"
!macroend

!insertmacro Text LanguageCode "en" "zh" "ja"
!insertmacro Text Project "Aucuba project" "Aucuba 项目" "Aucuba プロジェクト"
!insertmacro Text Purpose \
  "ROC curves, cutoffs, decision curves and calibration" \
  "ROC 曲线、截断值、决策曲线与校准" \
  "ROC 曲線、カットオフ値、決定曲線、キャリブレーション"
!insertmacro Text StillOpen \
  "Aucuba is open. Save your work and close it, then choose Retry." \
  "Aucuba 正在运行。请保存并关闭它，然后点击“重试”。" \
  "Aucuba が起動しています。作業を保存して終了してから、［再試行］を押してください。"
!insertmacro Text CannotWrite \
  "Aucuba can't be put in $INSTDIR. Choose another folder." \
  "无法将 Aucuba 安装到 $INSTDIR。请选择其他文件夹。" \
  "$INSTDIR には Aucuba をインストールできません。別のフォルダーを選んでください。"
!insertmacro Text TooOld \
  "Aucuba needs Windows 10 (version 1809 or later) or Windows 11." \
  "Aucuba 需要 Windows 10（1809 或更高版本）或 Windows 11。" \
  "Aucuba には Windows 10（バージョン 1809 以降）または Windows 11 が必要です。"
!insertmacro Text FilesStay \
  "Aucuba will be removed. Your data files, projects and exports stay where they are." \
  "即将卸载 Aucuba。您的数据文件、项目和导出的文件都会保留。" \
  "Aucuba を削除します。データファイル、プロジェクト、書き出したファイルはそのまま残ります。"
