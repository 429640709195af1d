<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-aucuba">
    <comment>Aucuba project</comment>
    <comment xml:lang="zh_CN">Aucuba 项目</comment>
    <comment xml:lang="ja">Aucuba プロジェクト</comment>
    <sub-class-of type="application/zip"/>
    <icon name="aucuba"/>
    <glob pattern="*.aucuba"/>
  </mime-type>
</mime-info>
