@echo off
rem Builds ccg-mcp and hands over to "ccg-mcp setup", with any arguments.
setlocal
pushd "%~dp0"

node -e "const [a, b] = process.versions.node.split('.').map(Number); process.exit(a * 100 + b >= 2019 ? 0 : 1)" 2>nul
if errorlevel 1 (
  echo ccg-mcp needs Node.js 20.19 or later. Get it from https://nodejs.org, or with: winget install OpenJS.NodeJS.LTS
  goto done
)

echo Installing and building...
call npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
if errorlevel 1 goto done
node scripts\build.mjs
if errorlevel 1 goto done
node dist\ccg-mcp.cjs setup %*

:done
set result=%errorlevel%
popd
rem After a double click the window would close before anyone could read it.
echo "%*" | "%SystemRoot%\System32\find.exe" "--yes" >nul || pause
exit /b %result%
