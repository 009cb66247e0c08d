@echo off
call "%~dp0setup.bat" --host opencode %*
