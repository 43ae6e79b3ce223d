// Stands for this header of TVM 0.21 and later. The build defines TVM_VERSION, and from 0.24 on
// TVM_RUNTIME_DLL.
#pragma once
