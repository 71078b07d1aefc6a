Name: kernel-debuginfo
Version: 6.1.0
Release: demo
Summary: A test fixture
License: MIT
AutoReqProv: no

%description
A test fixture.

%install
cp -r %{payload}/. %{buildroot}

%files
/usr/lib/debug
