<!-- Windows service, for WinSW 2. docs/service.md has the steps to install it. -->
<service>
  <id>smoke-monitor</id>
  <name>Smoke monitor</name>
  <description>Watches cameras for smoke.</description>
  <executable>%BASE%\venv\Scripts\smoke-monitor.exe</executable>
  <arguments>run "%BASE%\monitor.yaml"</arguments>
  <workingdirectory>%BASE%</workingdirectory>
  <!-- Secrets. Let only Administrators and SYSTEM read this file. -->
  <!-- <env name="YARD_PASSWORD" value="..."/> -->
  <env name="PYTHONUTF8" value="1"/>
  <startmode>Automatic</startmode>
  <onfailure action="restart" delay="3 sec"/>
  <!-- WinSW stops the monitor with Ctrl-C, and waits this long. -->
  <stoptimeout>15 sec</stoptimeout>
  <stopparentprocessfirst>true</stopparentprocessfirst>
  <log mode="roll-by-size">
    <sizeThreshold>5120</sizeThreshold>
    <keepFiles>4</keepFiles>
  </log>
</service>
