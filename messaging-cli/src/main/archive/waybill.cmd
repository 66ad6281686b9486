@echo off
rem Runs the waybill command on the JDK that JAVA_HOME names, or else the one on the PATH. JAVA_OPTS goes to the JVM.
setlocal
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java"
"%JAVA%" -XX:+UseParallelGC -XX:NewRatio=1 --enable-native-access=ALL-UNNAMED %JAVA_OPTS% -cp "%~dp0..\lib\*;%~dp0..\lib\more\*" dev.waybill.cli.Main %*
exit /b %ERRORLEVEL%
