# It needs dotnet (SDK 10), mono and mcs, and downloads nothing.
BUILD := ../../build/csharp
TESTS := Tests~/Tests.csproj

# No telemetry, no look for updates, and no server that outlives a build.
export DOTNET_CLI_TELEMETRY_OPTOUT := 1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE := 1
export DOTNET_GENERATE_ASPNET_CERTIFICATE := false
export DOTNET_NOLOGO := 1
export DOTNET_CLI_USE_MSBUILD_SERVER := 0
export MSBUILDDISABLENODEREUSE := 1
export UseSharedCompilation := false

.PHONY: lint test dotnet mono

# The library's own build holds it to .NET Standard 2.0.
lint: dotnet mono
	dotnet build Rbbench.csproj -c Release -v quiet -warnaserror -p:EnableNETAnalyzers=true -p:AnalysisLevel=latest-recommended
	dotnet format $(TESTS) --no-restore --verify-no-changes
	dotnet format whitespace ../../test --folder --verify-no-changes

test: dotnet mono
	dotnet $(BUILD)/bin/Tests/release/Tests.dll
	mono $(BUILD)/Tests.exe

# Both compile the SDK, its tests and its examples, with warnings as errors.
dotnet:
	dotnet build $(TESTS) -c Release -v quiet -warnaserror

mono:
	mkdir -p $(BUILD)
	mcs -warnaserror -optimize -main:Rbbench.Tests.Program -out:$(BUILD)/Tests.exe *.cs Tests~/*.cs Tests~/Games/*.cs ../../examples/csharp*/*.cs
